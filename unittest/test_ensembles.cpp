// Thermostats and barostats against the means and fluctuations of statistical mechanics.
#include "comparison.h"

#include <cmath>
#include <numeric>
#include <sstream>

namespace {

struct Moments {
  double mean, variance;
};

// Of one column of the thermo table in `output`.
Moments moments_of(const std::string &output, int column)
{
  std::istringstream table(output.substr(output.find('\n', output.find("Step"))));
  Values samples;
  for (double row[3]; table >> row[0] >> row[1] >> row[2];) samples.push_back(row[column]);
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  return {mean, std::pow(rms_difference(samples, Values(samples.size(), mean)), 2)};
}

const std::string SMALL = liquid(2, "block 0 3 0 3 0 3");
constexpr double ATOMS = 108, KT = 1.5;

// Returns the output of the sampling run.
std::string sample(const Backend &backend, const std::string &fixes)
{
  Simulation fused(Simulation::FUSED);
  fused.run(backend.command() + SMALL + fixes + "\nthermo_style custom step temp vol\nrun 2000");
  std::string output =
      fused.run(std::string("thermo 20\nrun ") + (backend.device == "cpu" ? "200000" : "10000"));
  EXPECT_TRUE(ran_fused(output, backend, "resident"));
  return output;
}

// Four standard errors of a variance, for about 4,000 and 200 independent samples.
double variance_error(const Backend &backend)
{
  return backend.device == "cpu" ? 0.09 : 0.4;
}

void expect_canonical(const std::string &output, const Backend &backend, double freedoms)
{
  const Moments temperature = moments_of(output, 1);
  const double relative = std::sqrt(2.0 / freedoms);
  EXPECT_NEAR(temperature.mean / KT, freedoms / (3 * ATOMS - 3),
              variance_error(backend) * relative);
  EXPECT_NEAR(temperature.variance / std::pow(temperature.mean * relative, 2), 1.0,
              variance_error(backend));
}

FOR_MAIN_BACKENDS(Ensembles);

TEST_P(Ensembles, NoseHooverIsCanonical)
{
  expect_canonical(sample(GetParam(), "fix move all nvt temp 1.5 1.5 0.1"), GetParam(),
                   3 * ATOMS - 3);
}

TEST_P(Ensembles, LangevinIsCanonical)
{
  // The bath also moves the center of mass.
  expect_canonical(
      sample(GetParam(), "fix move all nve\nfix bath all langevin 1.5 1.5 0.1 17 scale 2 2.0"),
      GetParam(), 3 * ATOMS);
}

// With no forces, the volume has a gamma distribution, whose mean is (N + 1) kT / P.
TEST_P(Ensembles, BarostatGivesTheVolumeOfAnIdealGas)
{
  const std::string output =
      sample(GetParam(),
             "pair_coeff * * 0 1 1.0\nfix move all npt temp 1.5 1.5 0.1 iso 1 1 0.3\n"
             "fix stir all langevin 1.5 1.5 0.2 19 zero yes");
  const Moments volume = moments_of(output, 2);
  const double relative = 1.0 / std::sqrt(ATOMS);
  EXPECT_NEAR(volume.mean / (ATOMS * KT), 1.0, 2.0 / ATOMS + variance_error(GetParam()) * relative);
  EXPECT_NEAR(volume.variance / std::pow(volume.mean * relative, 2), 1.0,
              2.0 * variance_error(GetParam()));
}

FOR_MAIN_BACKENDS(Noise);

const std::string BATH = liquid(2) +
    "pair_modify shift yes\nfix move all nve\nfix bath all langevin 1.0 2.0 0.3 23 tally yes zero "
    "yes\n";

// The reference has every atom on one rank, in LAMMPS's own arrays, and stock forces.
TEST_P(Noise, DependsOnNeitherRanksNorDeviceNorMode)
{
  Simulation reference(Simulation::PLAIN, 1, MPI_COMM_SELF), fused(Simulation::FUSED);
  reference.run("fuse device cpu\n" + BATH + "atom_modify sort 3 0.0\nrun 30");
  EXPECT_TRUE(ran_fused(fused.run(GetParam().command() + BATH + "run 30"), GetParam(), "resident"));
  expect_same_trajectory(fused, reference, GetParam());
}

TEST_P(Noise, IsTalliedAndLeavesTheMomentum)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(BATH + R"(velocity all zero linear
    variable drift equal vcm(all,x)
    thermo_style custom step ecouple econserve v_drift
    thermo_modify norm no
    run 200)"),
                        GetParam(), "resident"));
  auto ours = both.fused.thermo(), theirs = both.stock.thermo();
  // The heat exchanged depends on the noise; the conserved sum hardly does.
  EXPECT_GT(std::abs(ours["Ecouple"]), 150.0);
  EXPECT_NEAR(ours["Econserve"], theirs["Econserve"], 3.0);
  EXPECT_NEAR(ours["v_drift"], 0.0, 1e-6);
}

TEST_P(Noise, IsNewAfterTheStepGoesBack)
{
  Simulation fused(Simulation::FUSED);
  fused.run(GetParam().command() + liquid() +
            "pair_coeff * * 0 1\nvelocity all set 0 0 0\nfix bath all langevin 1 1 1 23");
  Values forces[2];
  for (Values &noise : forces) {
    EXPECT_TRUE(ran_fused(fused.run("reset_timestep 0\nrun 3"), GetParam(), "resident"));
    noise = fused.per_atom("f");
    // Uniform, with the variance 2 m kT / (damp dt).
    EXPECT_NEAR(rms(noise), 20.0, 0.8);
    EXPECT_NEAR(max_difference(noise, Values(noise.size())), 20.0 * std::sqrt(3.0), 0.2);
  }
  EXPECT_NEAR(rms_difference(forces[0], forces[1]), 20.0 * std::sqrt(2.0), 1.5);
}

}    // namespace
