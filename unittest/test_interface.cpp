// The fuse command, FUSE_OPTIONS, the ways in and the summary.
#include "comparison.h"

#include "update.h"

#include <gmock/gmock.h>

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

const Backend CPU{"cpu", "mixed", "", 1}, CPU_DOUBLE{"cpu", "double", "", 1};
const std::string SYSTEM = liquid(1, "block 0 4 0 4 0 4"), MOVE = "fix move all nve\nrun 5\n";
const std::string NAMED = "pair_style lj/cut/fuse 2.5\npair_coeff * * 1 1\n";

// Every test is on the CPU, whatever the machine has.
class Interface : public testing::Test {
 protected:
  void SetUp() override { options(""); }
  void TearDown() override { unsetenv("FUSE_OPTIONS"); }
  static void options(const std::string &words)
  {
    setenv("FUSE_OPTIONS", ("device cpu " + words).c_str(), 1);
  }
};

TEST_F(Interface, SuffixGivesAResidentMixedRun)
{
  const std::string output = Simulation(Simulation::FUSED).run(SYSTEM + MOVE);
  EXPECT_TRUE(ran_fused(output, CPU, "resident"));
  EXPECT_THAT(output, HasSubstr("\n  pass: forces"));
  // Log readers take every line up to "Loop time" for thermo output.
  EXPECT_GT(output.find("FUSE:"), output.find("Loop time"));
}

TEST_F(Interface, NamedStylesGiveAResidentRun)
{
  for (const char *fix : {"nve", "nve/fuse"})
    EXPECT_TRUE(ran_fused(
        Simulation(Simulation::PLAIN).run(SYSTEM + NAMED + "fix move all " + fix + "\nrun 5"), CPU,
        "resident"));
}

TEST_F(Interface, SuffixCanComeLater)
{
  Simulation simulation(Simulation::PLAIN);
  EXPECT_THAT(simulation.run(SYSTEM + MOVE), Not(HasSubstr("FUSE")));
  EXPECT_THAT(simulation.run("suffix fuse\nrun 5 pre no"),
              ContainsRegex("mode=host.*held back: pair style lj/cut is stock code"));
  EXPECT_TRUE(
      ran_fused(simulation.run("pair_style none\npair_style lj/cut 2.5\npair_coeff * * 1 1\nrun 5"),
                CPU, "resident"));
}

TEST_F(Interface, CommandInstallsTheRunStyleButKeepsRespa)
{
  Simulation plain(Simulation::PLAIN), respa(Simulation::PLAIN);
  plain.run("fuse precision double");
  EXPECT_STREQ(plain->update->integrate_style, "verlet/fuse");
  const std::string output = respa.run(SYSTEM + "run_style respa 2 2 pair 2\n" + NAMED + MOVE);
  EXPECT_TRUE(ran_fused(output, CPU_DOUBLE, "host"));
  EXPECT_THAT(output, HasSubstr("held back: run style respa is stock code"));
}

TEST_F(Interface, ClearKeepsTheStylesAndResetsTheSettings)
{
  Simulation simulation(Simulation::FUSED);
  EXPECT_TRUE(
      ran_fused(simulation.run("fuse precision double\n" + SYSTEM + MOVE), CPU_DOUBLE, "resident"));
  for (int n = 0; n < 3; n++)
    EXPECT_TRUE(ran_fused(simulation.run("clear\n" + SYSTEM + MOVE), CPU, "resident"));
}

TEST_F(Interface, LoadedByCommandItSurvivesClear)
{
  const char *path = getenv("LAMMPS_PLUGIN_PATH");
  if (!path) FAIL() << "LAMMPS_PLUGIN_PATH is not set";
  const std::string folder = path;
  unsetenv("LAMMPS_PLUGIN_PATH");
  Simulation simulation(Simulation::FUSED);
  EXPECT_THAT(simulation.error_of("fuse tune off"), HasSubstr("Unknown command"));
  simulation.run("plugin load '" + folder + "/fuseplugin.so'");
  EXPECT_TRUE(ran_fused(simulation.run("clear\n" + SYSTEM + MOVE), CPU, "resident"));
  setenv("LAMMPS_PLUGIN_PATH", folder.c_str(), 1);
}

TEST_F(Interface, InstancesHaveTheirOwnSettings)
{
  Simulation first(Simulation::FUSED), second(Simulation::FUSED);
  first.run("fuse precision double");
  EXPECT_TRUE(ran_fused(second.run(SYSTEM + MOVE), CPU, "resident"));
  EXPECT_TRUE(ran_fused(first.run(SYSTEM + MOVE), CPU_DOUBLE, "resident"));
}

TEST_F(Interface, CommandOverridesTheEnvironment)
{
  options("\t precision  double\r\n");
  Simulation simulation(Simulation::FUSED);
  EXPECT_TRUE(ran_fused(simulation.run(SYSTEM + MOVE), CPU_DOUBLE, "resident"));
  EXPECT_TRUE(ran_fused(simulation.run("fuse precision mixed\nrun 5"), CPU, "resident"));
}

TEST_F(Interface, BadWordsListTheChoicesAndChangeNothing)
{
  Simulation simulation(Simulation::FUSED);
  EXPECT_THAT(simulation.error_of("fuse precision double colour red"),
              AllOf(HasSubstr("'colour'"), HasSubstr("device precision strict tune")));
  EXPECT_THAT(simulation.error_of("fuse precision single"),
              HasSubstr("the choices are: mixed double"));
  EXPECT_THAT(simulation.error_of("fuse device"), HasSubstr("auto cpu cuda hip opencl"));
  EXPECT_THAT(simulation.error_of("fuse lanes 3"), HasSubstr("auto 1 2 4 8 16 32"));
  // No machine of the tests has both kinds of GPU.
  const bool has_hip = Backend{"hip", "mixed", "", 1}.absence().empty();
  EXPECT_THAT(simulation.error_of(has_hip ? "fuse device cuda" : "fuse device hip"),
              HasSubstr("The choices on this machine are: auto cpu"));
  EXPECT_TRUE(ran_fused(simulation.run(SYSTEM + MOVE), CPU, "resident"));
  options("precison double");
  EXPECT_THAT(Simulation(Simulation::FUSED).error_of(SYSTEM),
              HasSubstr("'precison' in FUSE_OPTIONS"));
}

TEST_F(Interface, StrictStopsEveryFallBack)
{
  options("strict yes");
  const std::pair<const char *, const char *> fall_backs[] = {
      {"fix unknown all external pf/array 1\nrun 5", "fix unknown (external)"},
      {"pair_style gauss 1.0\npair_coeff * * 1 1\nrun 5", "pair style gauss"},
      {"pair_style gauss 1.0\npair_coeff * * 1 1\nminimize 0 0 1 1", "pair style gauss"},
      {"run_style respa 2 2\nrun 5", "run style respa"}};
  for (const auto &[script, reason] : fall_backs)
    EXPECT_THAT(Simulation(Simulation::FUSED).error_of(SYSTEM + script),
                AllOf(HasSubstr("strict"), HasSubstr(reason)));
  EXPECT_TRUE(ran_fused(Simulation(Simulation::FUSED).run(SYSTEM + "minimize 0 0 1 1\n" + MOVE),
                        CPU, "resident"));
}

TEST_F(Interface, AutoNeverTakesACpuForAGpu)
{
  unsetenv("FUSE_OPTIONS");
  const std::string output = Simulation(Simulation::FUSED).run(SYSTEM + MOVE);
  EXPECT_THAT(output,
              ContainsRegex("FUSE: device=(cpu|cuda|hip|opencl) precision=mixed mode=resident"));
  EXPECT_THAT(output, Not(ContainsRegex("device=opencl.*(pthread|cpu)-")));
}

}    // namespace
