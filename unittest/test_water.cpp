// TIP4P's sites against stock, and rigid water over long runs.
#include "molecules.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <sstream>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";

Case on_sites(const std::string &script, const std::string &mode = "resident")
{
  return {"", script, mode, "run 20", true, 20.0, mode == "host" ? "pppm" : "pppm bond_harmonic"};
}

FOR_MAIN_BACKENDS(Sites);

TEST_P(Sites, AgreeWithStock)
{
  expect_same_as_stock(on_sites(water(Water::TIP4P) + NVE), GetParam());
  expect_same_as_stock(on_sites(water(Water::TIP4P, 6, "", "1 -1 0.5") +
                                "fix move all npt temp 300 300 100 tri 1 1 500\n"),
                       GetParam());
  expect_same_as_stock(on_sites(water(Water::TIP4P) + NVE + UNKNOWN_FIX, "host"), GetParam());
}

TEST_P(Sites, AgreeInASlab)
{
  expect_same_as_stock(on_sites(water(Water::TIP4P, 6, "boundary p p f") +
                                "change_box all z delta -2 2\nkspace_modify slab 3\n" + NVE),
                       GetParam());
}

// There the engine has LAMMPS's ghosts.
TEST_P(Sites, AgreeInABoxThinnerThanTheCutoff)
{
  expect_same_as_stock(on_sites(water(Water::TIP4P, 3) + R"(
    pair_style lj/cut/tip4p/long 1 2 1 1 0.1546 9
    pair_modify table 0
    pair_coeff * * 0 0
    pair_coeff 1 1 0.1852 3.1589
  )" + NVE,
                                "host"),
                       GetParam());
}

TEST_P(Sites, NeedTheirHydrogens)
{
  if (rank_count() > 1) GTEST_SKIP() << "the error aborts MPI";
  for (const auto &[change, why] :
       {std::pair("set atom 6 type 1", "TIP4P hydrogen has incorrect atom type"),
        std::pair("group one id 3\ndelete_atoms group one bond yes compress no",
                  "TIP4P hydrogen is missing")}) {
    Simulation fused(Simulation::FUSED);
    EXPECT_THAT(fused.error_of(GetParam().command() + water(Water::TIP4P, 4) + change +
                               "\nfuse strict yes\nrun 0"),
                HasSubstr(why));
  }
}

// The second column of the thermo table in `output`.
Values samples_of(const std::string &output)
{
  std::istringstream table(output.substr(output.find('\n', output.find("Step"))));
  Values samples;
  for (double row[2]; table >> row[0] >> row[1];) samples.push_back(row[1]);
  return samples;
}

double mean(Values::const_iterator begin, Values::const_iterator end)
{
  return std::accumulate(begin, end, 0.0) / static_cast<double>(end - begin);
}

// Two copies of rigid water that FUSE has brought to equilibrium.
struct Equilibrated : Twins {
  Equilibrated(const Backend &backend, Water model) : Twins(backend)
  {
    const std::string rigid = "fix rigid all shake 1e-8 50 0 b 1 a 1\n";
    const std::string state = scratch_file("water.dump");
    run(water(model, 5) + "pair_modify table 12 tail yes\n");
    fused.run(rigid + R"(
      fix move all npt temp 300 300 50 iso 1 1 500
      run 1000
      timestep 2
      run 10000
      unfix move
      unfix rigid
      write_dump all custom )" +
              state + " id x y z vx vy vz ix iy iz modify format float %.17g");
    run("read_dump " + state + " 11000 x y z vx vy vz ix iy iz box yes\ntimestep 2\n" + rigid);
  }
};

class LongWaterRuns : public testing::TestWithParam<Water> {};
INSTANTIATE_TEST_SUITE_P(, LongWaterRuns, testing::Values(Water::SPCE, Water::TIP4P),
                         [](const auto &test) {
                           return test.param == Water::SPCE ? "spce" : "tip4p";
                         });
const Backend CPU_MIXED{"cpu", "mixed", "", 1};

TEST_P(LongWaterRuns, HaveStocksDensity)
{
  Equilibrated twins(CPU_MIXED, GetParam());
  const std::string script = "fix move all npt temp 300 300 100 iso 1 1 500\nthermo_style custom "
                             "step density\nthermo 20\nrun ";
  const std::string output = twins.fused.run(script + "100000");
  ASSERT_TRUE(ran_fused(output, CPU_MIXED, "resident"));
  ASSERT_TRUE(ran_kernels(output, "settle pppm"));
  const Values ours = samples_of(output), theirs = samples_of(twins.stock.run(script + "20000"));

  // Blocks of 10 ps are independent, and stock's run has four.
  constexpr int BLOCK = 250, BLOCKS = 20;
  Values blocks;
  for (auto at = ours.begin(); blocks.size() < BLOCKS; at += BLOCK)
    blocks.push_back(mean(at, at + BLOCK));
  const double density = mean(blocks.begin(), blocks.end());
  const double error =
      rms_difference(blocks, Values(BLOCKS, density)) * std::sqrt(1.0 / 4 + 1.0 / BLOCKS);
  EXPECT_LT(error, 0.01);
  EXPECT_NEAR(density, mean(theirs.begin(), theirs.end()), 4.0 * error);
  std::cout << "density " << density << " against " << mean(theirs.begin(), theirs.end()) << " +- "
            << error << '\n';
}

TEST_P(LongWaterRuns, DriftNoMoreThanStock)
{
  Equilibrated twins(CPU_MIXED, GetParam());
  constexpr double ATOMS = 375, KT = 0.596, STEPS = 4000;
  // Pairs that cross a cutoff with a jump in their energy would hide any drift. So would a coarser
  // mesh: with 16 points, the energy wanders a hundred times as far, in either precision.
  const std::string script = NVE + R"(
    pair_modify table 0 tail no shift yes
    kspace_modify gewald 0.56 mesh 30 30 30 order 7
    timestep 1
    thermo_style custom step etotal
    thermo_modify format float %.12g
    thermo 2
    run 4000
  )";
  const std::string output = twins.fused.run(script);
  ASSERT_TRUE(ran_kernels(output, "settle pppm"));
  // In kT for each atom and 1,000 steps.
  const auto drift = [&](const Values &energy) {
    const auto middle = energy.begin() + static_cast<long>(energy.size()) / 2;
    return std::abs(mean(middle, energy.end()) - mean(energy.begin(), middle)) /
        (ATOMS * KT * STEPS / 2000.0);
  };
  const Values stocks = samples_of(twins.stock.run(script));
  const double ours = drift(samples_of(output)), theirs = drift(stocks);

  // The integrator's own fluctuations blur either figure by this much.
  constexpr int BLOCKS = 10, BLOCK = 200;
  Values blocks;
  for (auto at = stocks.begin(); blocks.size() < BLOCKS; at += BLOCK)
    blocks.push_back(mean(at, at + BLOCK));
  const double scatter = rms_difference(blocks, Values(BLOCKS, mean(blocks.begin(), blocks.end())));
  const double error = 2.0 * scatter / std::sqrt(BLOCKS - 1.0) / (ATOMS * KT * STEPS / 2000.0);
  std::cout << "drift " << ours << " against " << theirs << " +- " << error << '\n';
  EXPECT_LT(error, 3e-5);
  EXPECT_LE(ours, std::max(2.0 * theirs, 1e-6) + 4.0 * error);
}

}    // namespace
