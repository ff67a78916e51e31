// Dissipative particle dynamics. At zero temperature there is no noise, and stock's steps are ours.
#include "comparison.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

std::string beads(const std::string &style, const std::string &region = "block 0 6 0 6 0 6",
                  const std::string &before = "")
{
  return liquid(3, region, before + "\ncomm_modify vel yes") + "pair_style " + style + R"(
    timestep 0.01
    fix move all nve
  )";
}

const std::string ALIKE = "pair_coeff * * 25 4.5\n";
const std::string UNLIKE = ALIKE + "pair_coeff 1 2 40 9 1.6\npair_coeff 3 3 10 2 2.1\n";

std::string polymers(double temperature)
{
  return chains("lj 0.25 0.6 1") +
      fmt::format(R"(
    comm_modify vel yes cutoff 5
    bond_style harmonic
    bond_coeff * 0.5 1.0
    pair_style dpd {} 1.9 7
    pair_coeff * * 25 4.5
    pair_coeff 1 2 40 9 1.6
    timestep 0.01
    fix move all nve
  )",
                  temperature);
}

FOR_MAIN_BACKENDS(Dpd);

TEST_P(Dpd, PolymersAgreeWithStock)
{
  expect_same_fluid({"", polymers(0.0), "resident", "run 24", true, 10.0, "bond_harmonic"},
                    GetParam());
}

TEST_P(Dpd, ShearedImagesHaveStocksVelocities)
{
  expect_same_fluid({"",
                     beads("dpd 0 1.9 7", "prism 0 6 0 6 0 6 1 0 0") + UNLIKE +
                         "fix shear all deform 1 xy erate 0.5 remap v\n",
                     "resident", "run 24"},
                    GetParam());
}

TEST_P(Dpd, AgreesWithStockIn2d)
{
  expect_same_fluid({"", R"(
    dimension 2
    comm_modify vel yes
    lattice hex 4.0
    region box block 0 20 0 12 -0.1 0.1
    create_box 2 box
    create_atoms 1 box
    mass * 1.0
    set group all type/fraction 2 0.5 3
    displace_atoms all random 0.2 0.2 0 11
    velocity all create 1.0 12 loop geom
    pair_style dpd 0 1.0 7
    pair_coeff * * 25 4.5
    pair_coeff 1 2 40 9 1.2
    timestep 0.01
    fix move all nve
  )",
                     "resident", "run 24", true, 20.0},
                    GetParam());
}

TEST_P(Dpd, AgreesWithStockInAThinBoxInHostMode)
{
  expect_same_fluid({"", beads("dpd 0 1.9 7", "block 0 6 0 6 0 1") + UNLIKE, "host", "run 24"},
                    GetParam());
}

TEST_P(Dpd, ThermostatOverlaysAnotherStyle)
{
  expect_same_fluid({"", beads("hybrid/overlay lj/cut 2.5 dpd/tstat 0 0 1.9 7") + R"(
    pair_coeff * * lj/cut 1.0 1.0
    pair_coeff * * dpd/tstat 4.5
    pair_coeff 1 2 dpd/tstat 9 1.6
    timestep 0.005
  )",
                     "resident", "run 24"},
                    GetParam());
}

TEST_P(Dpd, NoiseConservesMomentumAndDependsOnNoDivisionOfWork)
{
  // A restart file gives both the same IDs.
  const std::string file = scratch_file("dpd.restart");
  const std::string script = "velocity all zero linear\nwrite_restart " + file + R"(
    variable px equal vcm(all,x)*mass(all)
    variable py equal vcm(all,y)*mass(all)
    variable pz equal vcm(all,z)*mass(all)
    thermo_style custom step v_px v_py v_pz
    run 20
  )";
  Simulation fused(Simulation::FUSED), alone(Simulation::FUSED, 1, MPI_COMM_SELF),
      still(Simulation::PLAIN);
  const std::string output = fused.run(GetParam().command() + polymers(1.0) + script);
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output, HasSubstr("noise: the pairs have stock's distribution"));
  EXPECT_TRUE(ran_fused(alone.run("fuse device cpu precision double\nread_restart " + file +
                                  "\nneighbor 0.3 bin\ncomm_modify cutoff 5\nfix move all nve\n" +
                                  UNKNOWN_FIX + "run 20"),
                        {"cpu", "double", ""}, "host"));

  const double error = GetParam().is_mixed() ? 1e-5 : 1e-12;
  const Values v = alone.per_atom("v");
  EXPECT_LT(rms_difference(fused.per_atom("v"), v), error * rms(v));
  for (const char *column : {"v_px", "v_py", "v_pz"})
    EXPECT_LT(std::abs(fused.thermo().at(column)), error * std::sqrt(v.size()) * rms(v));
  still.run(polymers(0.0) + "velocity all zero linear\nrun 20");
  EXPECT_GT(rms_difference(still.per_atom("v"), v), 0.1 * rms(v));
}

std::string fluid(double density, double edge)
{
  return fmt::format(R"(
    comm_modify vel yes
    region box block 0 {0} 0 {0} 0 {0}
    create_box 1 box
    create_atoms 1 random {1} 5 NULL
    mass 1 1.0
    velocity all create 1.0 6 loop geom
    pair_style dpd 1.0 1.0 7
    pair_coeff * * 25 4.5
    timestep 0.02
    fix move all nve
  )",
                     edge, std::lround(density * edge * edge * edge));
}

struct Mean {
  double value, error;
};

// Over blocks that are much longer than the fluid's memory.
std::map<std::string, Mean> means_of(Simulation &simulation, const std::string &script,
                                     const std::vector<std::string> &values)
{
  constexpr int BLOCKS = 20;
  std::string list, columns;
  for (std::size_t n = 0; n < values.size(); n++) {
    list += ' ' + values[n];
    columns += fmt::format(" f_mean[{}]", n + 1);
  }
  simulation.run(script + "run 300\nfix mean all ave/time 10 15 150" + list +
                 "\nthermo_style custom step" + columns + "\nthermo_modify norm no");
  std::map<std::string, Values> blocks;
  for (int block = 0; block < BLOCKS; block++) {
    // At a set-up, stock draws a second noise for the same step, which cools it.
    simulation.run(block ? "run 150 pre no post no" : "run 150 post no");
    for (std::size_t n = 0; n < values.size(); n++)
      blocks[values[n]].push_back(simulation.thermo().at(fmt::format("f_mean[{}]", n + 1)));
  }
  std::map<std::string, Mean> means;
  for (const auto &[name, found] : blocks) {
    const double mean = std::accumulate(found.begin(), found.end(), 0.0) / BLOCKS;
    means[name] = {mean, rms_difference(found, Values(BLOCKS, mean)) / std::sqrt(BLOCKS - 1.0)};
  }
  return means;
}

TEST(DpdStatistics, TemperaturePressureAndStructureAreStocks)
{
  std::vector<std::string> values{"c_thermo_temp", "c_thermo_press"};
  for (int bin = 2; bin <= 10; bin++) values.push_back(fmt::format("c_rdf[{}][2]", bin));
  std::string script = fluid(3.0, 9.0) + "compute rdf all rdf 10\n";
  for (std::size_t n = 2; n < values.size(); n++) {
    script += fmt::format("variable g{} equal {}\n", n, values[n]);
    values[n] = fmt::format("v_g{}", n);
  }
  Simulation stock(Simulation::PLAIN), fused(Simulation::FUSED);
  const auto theirs = means_of(stock, script, values),
             ours = means_of(fused, "fuse device cpu strict yes tune off\n" + script, values);
  for (const std::string &name : values) {
    const double error = std::hypot(ours.at(name).error, theirs.at(name).error);
    EXPECT_NEAR(ours.at(name).value, theirs.at(name).value, 4.0 * error) << name;
    EXPECT_LT(error, 0.01 * std::max(theirs.at(name).value, 1.0)) << name;
    std::cout << name << ": " << ours.at(name).value << " against " << theirs.at(name).value
              << " +- " << error << '\n';
  }
}

// P = density T + alpha a density^2, where alpha is 0.101 +- 0.001 at high density.
TEST(DpdStatistics, PressureIsGrootAndWarrens)
{
  constexpr double DENSITY = 8.0;
  Simulation fused(Simulation::FUSED);
  const auto means = means_of(fused, "fuse device cpu strict yes tune off\n" + fluid(DENSITY, 6.0),
                              {"c_thermo_temp", "c_thermo_press"});
  const double temperature = means.at("c_thermo_temp").value;
  const double alpha =
      (means.at("c_thermo_press").value - DENSITY * temperature) / (25.0 * DENSITY * DENSITY);
  EXPECT_NEAR(temperature, 1.0, 0.02);
  EXPECT_NEAR(alpha, 0.101, 0.001);
  std::cout << "alpha: " << alpha << '\n';
}

TEST(DpdStatistics, ThermostatFollowsItsRamp)
{
  Simulation fused(Simulation::FUSED);
  fused.run("fuse device cpu strict yes\n" + fluid(3.0, 10.0) +
            "pair_style dpd/tstat 1.0 3.0 1.0 7\npair_coeff * * 4.5\ntimestep 0.01");
  for (const double expected : {2.0, 3.0}) {
    fused.run("run 1000 start 0 stop 2000");
    EXPECT_NEAR(fused.thermo().at("Temp"), expected, 0.05 * expected);
  }
}

TEST(DpdStatistics, KickAndKineticStressShareThePassOfTheForces)
{
  Simulation fused(Simulation::FUSED);
  const std::string output =
      fused.run("fuse device cpu strict yes\n" + fluid(3.0, 7.0) +
                "thermo_style custom step ke pxx pyy pzz pxy pxz pyz\nthermo 1\nrun 10");
  EXPECT_THAT(output,
              ContainsRegex("pass: forces, move: kick, output: kinetic; [a-z ]+ \\(10x\\)"));
  EXPECT_THAT(output, HasSubstr("atoms went to LAMMPS's arrays on 1 of 10 steps"));
}

}    // namespace
