// Pair style sph/iad, which LAMMPS lacks. test_shocks.py has its convergence.
#include "comparison.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <cmath>
#include <regex>

using testing::Each;
using testing::HasSubstr;

namespace {

const std::string FIELDS = R"(
  compute rho all property/atom rho
  compute rate all property/atom desph
  compute energy all property/atom esph
  compute h all property/atom d_sph_h
  compute heat all reduce sum c_energy
  compute motion all ke
  variable px equal vcm(all,x)*mass(all)
  variable py equal vcm(all,y)*mass(all)
  variable pz equal vcm(all,z)*mass(all)
  thermo_style custom step c_heat c_motion v_px v_py v_pz
  thermo_modify norm no
  fix move all sph
)";

// Particles of two masses, up to 0.4 spacings off their places.
std::string gas(int dimension, const std::string &boundary = "p p p")
{
  return fmt::format(R"(
    atom_style sph
    dimension {}
    boundary {}
    lattice {} 1.0 origin 0.5 0.5 {}
    region box block {}
    create_box 2 box
    create_atoms 1 box
    set group all type/fraction 2 0.5 4
    mass 1 0.8
    mass 2 1.2
    displace_atoms all random 0.4 0.4 {} 3
    set group all sph/e 1.0
    pair_style sph/iad 2.0
    pair_coeff * * 1.4 1.0
    timestep 0.05
  )",
                     dimension, boundary, dimension == 3 ? "sc" : "sq", dimension == 3 ? 0.5 : 0.0,
                     dimension == 3 ? "0 10 0 10 0 10" : "0 30 0 30 -0.5 0.5",
                     dimension == 3 ? 0.4 : 0.0) +
      FIELDS;
}

bool is_finite(double value)
{
  return std::isfinite(value);
}

FOR_MAIN_BACKENDS(Iad);

// With no viscosity, the rate of energy is -(gamma - 1) e div v. A velocity that has one component,
// and is linear in one coordinate, shows one element of the gradient.
TEST_P(Iad, FindsTheGradientOfALinearFieldOnDisorderedParticles)
{
  for (const int dimension : {2, 3}) {
    Simulation fused(Simulation::FUSED);
    fused.run(GetParam().command() + gas(dimension, dimension == 3 ? "f f f" : "f f p") +
              "pair_coeff * * 1.4 0.0\ntimestep 1e-20");
    for (int component = 0; component < dimension; component++)
      for (int axis = 0; axis < dimension; axis++) {
        std::string speeds[] = {"0", "0", "0"};
        speeds[component] = "v_linear";
        const std::string output = fused.run(fmt::format(
            "variable linear atom 0.3+0.5*{}\nvelocity all set {} {} {} units box\nrun 1",
            "xyz"[axis], speeds[0], speeds[1], speeds[2]));
        ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
        const Values rates = fused.per_atom("rate");
        EXPECT_LT(max_difference(rates, Values(rates.size(), component == axis ? -0.4 * 0.5 : 0.0)),
                  GetParam().is_mixed() ? 1e-6 : 1e-13)
            << dimension << "d, component " << component << ", axis " << axis;
      }
  }
}

TEST_P(Iad, ConservesMomentumAndEnergyInEveryModeAndOnAnyRanks)
{
  const std::string file = scratch_file("gas.restart");
  const std::string script = gas(3) + "velocity all create 0.1 5 loop geom mom yes\nrun 0";
  Simulation fused(Simulation::FUSED), alone(Simulation::FUSED, 1, MPI_COMM_SELF);
  fused.run(GetParam().command() + script);
  const auto before = fused.thermo();
  const std::string output = fused.run("write_restart " + file + "\nrun 40");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output,
              HasSubstr("forces, move: evolve kick evolve foresee kick drift, sph/iad: smooth;"));

  const auto after = fused.thermo();
  const double exchanged = after.at("c_heat") - before.at("c_heat");
  EXPECT_GT(exchanged, 0.3 * before.at("c_motion"));
  // What is left is the error of the time step.
  EXPECT_NEAR(before.at("c_motion") - after.at("c_motion"), exchanged, 1e-3 * exchanged);
  const double error = GetParam().is_mixed() ? 1e-5 : 1e-12;
  for (const char *column : {"v_px", "v_py", "v_pz"}) EXPECT_NEAR(after.at(column), 0.0, error);

  EXPECT_THAT(alone.run("fuse device cpu precision double\nread_restart " + file +
                        "\nfix sph_h all property/atom d_sph_h" + FIELDS + UNKNOWN_FIX + "run 40"),
              HasSubstr("mode=host"));
  for (const char *name : {"v", "rho", "energy", "h"}) {
    const Values theirs = alone.per_atom(name);
    EXPECT_LT(rms_difference(fused.per_atom(name), theirs), error * rms(theirs)) << name;
  }
}

// One alone, two in one place, a cold pair, a line and a plane.
TEST_P(Iad, HasNumbersForParticlesThatDefineNoGradient)
{
  std::string script =
      "atom_style sph\nregion box block 0 40 0 40 0 40\ncreate_box 2 box\nmass * 1.0\n";
  for (const char *place : {"2 2 2", "10 2 2", "10 2 2", "20 2 2", "21 2 2"})
    script += fmt::format("create_atoms 1 single {}\n", place);
  script += R"(
    lattice sc 1.0
    region line block 5 15 9.9 10.1 9.9 10.1
    region plane block 5 15 20 30 19.9 20.1
    create_atoms 1 region line
    create_atoms 1 region plane
    set group all sph/e 1.0
    set atom 4*5 sph/e -1.0
    pair_style sph/iad 2.0
    pair_coeff * * 1.4 1.0
    timestep 0.05
  )";
  Simulation fused(Simulation::FUSED);
  ASSERT_TRUE(ran_fused(fused.run(GetParam().command() + script + FIELDS + "run 30"), GetParam(),
                        "resident"));
  for (const char *name : {"x", "v", "f", "rho", "energy", "h"})
    EXPECT_THAT(fused.per_atom(name), Each(testing::Truly(is_finite))) << name;
  const Values v = fused.per_atom("v");
  EXPECT_THAT(Values(v.begin(), v.begin() + 15), Each(0.0));
  EXPECT_LT(v[15], -0.01) << "the line expands";
  EXPECT_EQ(fused.per_atom("h")[0], 2.0);
}

TEST(IadCommands, LengthsStartAtTheNeighborsThatWereAskedFor)
{
  for (const int dimension : {2, 3}) {
    Simulation fused(Simulation::PLAIN);
    fused.run(std::regex_replace(gas(dimension), std::regex("displace_atoms"), "#") +
              "mass * 1.0\npair_style sph/iad 2.5 neighbors 60\npair_coeff * * 1.4 1.0\nrun 0");
    EXPECT_THAT(fused.per_atom("rho"), Each(testing::DoubleNear(1.0, 6e-3)));
    const double support = 2.0 * fused.per_atom("h")[0];
    EXPECT_NEAR(M_PI * (dimension == 3 ? 4.0 / 3.0 : 1.0) * std::pow(support, dimension), 60.0,
                0.4);
  }
}

TEST(IadCommands, RestartsHoldTheLengths)
{
  const std::string file = scratch_file("iad.restart");
  Simulation whole(Simulation::FUSED), resumed(Simulation::PLAIN);
  whole.run("fuse precision double\n" + gas(2) + "pair_coeff 2 2 1.6 0.5\nrun 10\nwrite_restart " +
            file);
  const Values lengths = whole.per_atom("h");
  whole.run("run 10");
  resumed.run("fuse precision double\nread_restart " + file +
              "\nfix sph_h all property/atom d_sph_h" + FIELDS + "run 0");
  EXPECT_EQ(resumed.per_atom("h"), lengths);
  resumed.run("run 10");
  EXPECT_LT(max_difference(resumed.per_atom("v"), whole.per_atom("v")), 1e-12);

  resumed.run("clear\nread_restart " + file + "\nrun 0" + FIELDS + "run 0");
  EXPECT_EQ(resumed.per_atom("h"), lengths) << "with no fix named";
}

TEST(IadCommands, FixedLengthsStay)
{
  Simulation fused(Simulation::FUSED);
  fused.run(gas(2) +
            "pair_style sph/iad 2.0 neighbors none\npair_coeff * * 1.4 1.0\nset group all d_sph_h "
            "1.5\nrun 5");
  EXPECT_THAT(fused.per_atom("h"), Each(1.5));
}

TEST(IadCommands, BadInputGetsAMessage)
{
  const std::pair<const char *, const char *> cases[] = {
      {"pair_style sph/iad", "takes the longest smoothing length"},
      {"pair_style sph/iad 0", "must be positive"},
      {"pair_style sph/iad 2 neighbors -4", "a positive number, or none"},
      {"pair_style sph/iad 2 neighbors 6\npair_coeff * * 1.4 1\nrun 0", "at least 10 neighbors"},
      {"pair_coeff * * 1.0 1.0", "gamma > 1"},
      {"pair_coeff * * 1.4", "gamma and alpha"},
      {"set atom 7 d_sph_h 2.5\nrun 0", "its longest smoothing length, 2"},
      {"run_style respa 2 2\nrun 0", "needs run style verlet"},
      {"group some id 1:9\natom_modify first some\nneigh_modify include some\nrun 0",
       "cannot run, because"}};
  for (const auto &[commands, message] : cases)
    EXPECT_THAT(Simulation(Simulation::FUSED).error_of(gas(2) + commands), HasSubstr(message));
  EXPECT_THAT(Simulation(Simulation::FUSED).error_of("units metal\n" + gas(2) + "run 0"),
              HasSubstr("needs units"));
}

}    // namespace
