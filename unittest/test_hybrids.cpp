// Hybrid pair styles, whose fused parts are the layers of one engine.
#include "materials.h"
#include "molecules.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <fstream>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";

// Copper and silicon in one crystal, with a wall between all nuclei.
std::string contact(const std::string &hybrid, const std::string &across)
{
  return crystal("fcc 4.0", 2, "block 0 5 0 5 0 5") +
      fmt::format(R"(
    pair_style {}
    pair_coeff * * sw {} NULL Si
    pair_coeff 1 1 eam {}
    pair_coeff 1 2 {}
  )",
                  hybrid, potential_file("Si.sw"), potential_file("Cu_u3.eam"), across) +
      NVE;
}

const std::string MORSE = "morse 0.3 1.5 2.7";

FOR_MAIN_BACKENDS(Hybrids);

TEST_P(Hybrids, StayResidentWithManyBodyParts)
{
  expect_same_as_stock(
      {"", contact("hybrid sw eam morse 6.5", MORSE), "resident", "run 20", true, 100.0},
      GetParam());
}

TEST_P(Hybrids, ShareOneEngineBesideStockParts)
{
  const std::string script = contact("hybrid sw lj96/cut 6.0 eam", "lj96/cut 0.1 2.4");
  expect_same_as_stock({"", script, "host", "run 20", true, 100.0}, GetParam());
  const std::string output = Twins(GetParam()).run(script + "run 2");
  EXPECT_THAT(output, HasSubstr("pair: sw+eam ran"));
  EXPECT_THAT(output, HasSubstr("held back: pair style lj96/cut is stock code"));
}

// The tally of threebody/table is not its sum of x times f, which is what stock reports.
TEST_P(Hybrids, LeaveStockPartsTheirOwnVirial)
{
  const std::string folder = "examples/PACKAGES/manybody_table/";
  const std::string file = scratch_file("water.3b");
  std::string table = lammps_file(folder + "1-1-1.table");
  table = table.substr(1, table.size() - 2);
  if (rank_count() > 1 || table.find(' ') != std::string::npos) GTEST_SKIP();
  std::ofstream(file) << "A A A 3.7 " << table << " ENTRY1 linear 12\n";
  expect_same_as_stock({"",
                        crystal("fcc 4.8") + R"(
    pair_style hybrid/scaled 0.5 threebody/table 0.7 lj/cut 6.0
    pair_coeff * * lj/cut 0.1 3.0
    pair_coeff * * threebody/table )" +
                            file + " A\n" + NVE,
                        "host", "run 5", true, 100.0},
                       GetParam());
}

TEST_P(Hybrids, OverlayChargesWithTheirOwnSpecialBonds)
{
  expect_same_as_stock({"", charged_chains("lj 0.1 0.3 0.6 coul 0.1 0.2 0.8") + R"(
    pair_style hybrid/overlay lj/cut 2.5 coul/long 3.0 lj/cut 1.5
    pair_coeff * * lj/cut 1 1.0 0.9
    pair_coeff * * coul/long
    pair_coeff 1 2 lj/cut 2 0.3 1.0
    pair_modify table 0
    pair_modify pair lj/cut 2 special lj 0.9 0.8 0.7
    kspace_style pppm 1e-3
  )" + NVE,
                        "resident", "run 20", true, 10.0, "pppm"},
                       GetParam());
}

TEST_P(Hybrids, FollowAScaleThatChangesWithTime)
{
  const std::string script = "variable grows equal step/40\n" +
      contact("hybrid/scaled v_grows sw 0.9 eam 1.2 morse 6.5", MORSE);
  expect_same_as_stock({"", script, "resident", "run 20", true, 100.0}, GetParam());

  // Each part's own energy is not scaled.
  Twins twins(GetParam());
  twins.run(script +
            "compute part all pair sw\nthermo_style custom step temp pe pxx c_part\nrun 5");
  const double part = twins.stock.thermo().at("c_part");
  EXPECT_NEAR(twins.fused.thermo().at("c_part"), part, 1e-6 * std::abs(part));

  const std::string by_atom = "variable left atom x<9\n" +
      contact("hybrid/scaled v_left sw 1 eam 1 morse 6.5", MORSE) + "run 5";
  Twins others(GetParam());
  EXPECT_THAT(others.run(by_atom), HasSubstr("because hybrid/scaled has a scale for each atom"));
  expect_same_trajectory(others.fused, others.stock, in_double(GetParam()));
}

TEST_P(Hybrids, FollowChangesOfAnyPart)
{
  Twins twins(GetParam());
  twins.run(contact("hybrid sw eam morse 6.5", MORSE) +
            "run 5\npair_coeff 1 2 morse 0.4 1.4 2.6 5.0");
  EXPECT_TRUE(ran_fused(twins.run("run 5"), GetParam(), "resident"));
  twins.expect_same();
  EXPECT_TRUE(ran_fused(twins.run(R"(
    variable depth equal ramp(0.4,0.1)
    variable scale equal ramp(1.0,0.8)
    fix change all adapt 1 pair morse d0 1 2 v_depth pair eam scale 1 1 v_scale
    run 5)"),
                        GetParam(), "host"));
  twins.expect_same();
}

}    // namespace
