// fuse check N.
#include "materials.h"
#include "molecules.h"

#include "force.h"
#include "pair.h"

#include <gmock/gmock.h>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";
const std::string PASSED = "check: 3 steps differed from stock by at most";

FOR_MAIN_BACKENDS(Check);

TEST_P(Check, PassesAndLeavesTheTrajectoryAlone)
{
  const std::string dpd = "comm_modify vel yes\npair_style dpd 1 1.9 7\npair_coeff * * 25 4.5\n";
  const std::pair<std::string, const char *> cases[] = {
      {liquid(2) + NVE, "resident"},
      {liquid(2) + NVE + UNKNOWN_FIX, "host"},
      {liquid() + dpd + NVE, "resident"},
      {charged_chains() + ewald_forces() + "pair_modify table 12\n" + NVE, "resident"},
      {water(Water::TIP4P) + RIGID_WATER + NVE, "resident"},
      {crystal("fcc 3.615") + with_file("eam/alloy", "Cu_mishin1.eam.alloy", "Cu") + NVE,
       "resident"}};
  for (const auto &[script, mode] : cases) {
    Simulation checked(Simulation::FUSED), plain(Simulation::FUSED);
    const std::string output =
        checked.run(GetParam().command() + "fuse check 4\n" + script + "run 14");
    EXPECT_TRUE(ran_fused(output, GetParam(), mode));
    EXPECT_THAT(output, HasSubstr(PASSED));
    plain.run(GetParam().command() + script + "run 14");
    const Values velocities = plain.per_atom("v");
    EXPECT_LE(rms_difference(checked.per_atom("v"), velocities), 1e-12 * rms(velocities));
  }
}

TEST_P(Check, RaisesNoAlarmForPerfectCrystals)
{
  // The second has a shell of neighbors right at the cutoff, and the third is at rest on its cutoff.
  for (const char *cutoff : {"2.5", "2.2", "1.1"}) {
    const std::string output = Simulation(Simulation::FUSED).run(GetParam().command() + R"(
      fuse check 1
      lattice sc $(1/1.1^3)
      region box block 0 9 0 9 0 9
      create_box 1 box
      create_atoms 1 box
      mass 1 1
      pair_style lj/cut )" + cutoff + "\npair_coeff * * 1 1\nrun 3");
    EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
    EXPECT_THAT(output, HasSubstr(PASSED));
  }
}

// The engine is not told of the change, as if its copy had gone stale.
TEST_P(Check, StopsAtASmallError)
{
  for (const std::string &fixes : {NVE, NVE + UNKNOWN_FIX}) {
    Simulation fused(Simulation::FUSED);
    fused.run(GetParam().command() + "fuse check 2\n" + liquid() + fixes +
              "pair_style morse 2.5\npair_coeff * * 1 5 1.1\nrun 2");
    int rank = 0;
    static_cast<double **>(fused->force->pair->extract("r0", rank))[1][1] *=
        1.0 + (GetParam().is_mixed() ? 1e-5 : 1e-11);
    EXPECT_THAT(fused.error_of("run 2 pre no"),
                HasSubstr("FUSE differs from the stock styles on step 4"));
  }
}

TEST(CheckCommand, TakesOnlyANumberOfSteps)
{
  Simulation fused(Simulation::FUSED);
  for (const std::string value : {"", "-1", "1.5", "often", "99999999999"})
    EXPECT_THAT(fused.error_of("fuse check " + value), HasSubstr("needs a number of steps"));
}

TEST(CheckCommand, SaysWhenNothingWasCompared)
{
  Simulation fused(Simulation::FUSED);
  const std::string nothing = "check: nothing was compared";
  EXPECT_THAT(fused.run("fuse check 50\n" + liquid() + NVE + "run 3"), HasSubstr(nothing));
  EXPECT_THAT(fused.run("fuse check 1\nminimize 0 0 2 2"), HasSubstr(nothing));
  EXPECT_THAT(fused.run("run 3"), HasSubstr(PASSED));
  EXPECT_THAT(fused.run("pair_style zero 2\npair_coeff * *\nrun 3"), HasSubstr(nothing));
}

TEST(CheckCommand, LeavesTheRandomNumbersOfStockPartsAlone)
{
  const std::string script = liquid() + NVE + R"(
    comm_modify vel yes
    pair_style hybrid/overlay lj/cut 2.5 dpd/ext/tstat 1 1 2 5
    pair_coeff * * lj/cut 1 1
    pair_coeff * * dpd/ext/tstat 4.5 4.5 1 1
    run 3)";
  Simulation checked(Simulation::FUSED), plain(Simulation::FUSED);
  EXPECT_THAT(checked.run("fuse check 1\n" + script), HasSubstr(PASSED));
  plain.run(script);
  EXPECT_LT(max_difference(checked.per_atom("v"), plain.per_atom("v")), 1e-12);
}

}    // namespace
