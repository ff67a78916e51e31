// Decompositions of the box. Every test holds on any number of ranks.
#include "molecules.h"

#include "atom.h"

#include <gmock/gmock.h>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";
const std::string BOX = "block 0 7 0 6 0 6";

// A ball of liquid in one corner, which flies across the sub-domains.
std::string flying_ball(const std::string &before = "")
{
  return liquid(2, "block 0 14 0 12 0 12", before) + R"(
    region outside sphere 3 3 3 2.6 side out
    delete_atoms region outside
    velocity all set 14 9 -11 sum yes units box
  )" + NVE;
}

void expect_same(const std::string &script, const Backend &backend,
                 const std::string &mode = "resident")
{
  expect_same_as_stock({"", script, mode}, backend);
}

const char *mode_on_tiles()
{
  return rank_count() > 1 ? "host" : "resident";
}

FOR_MAIN_BACKENDS(Ranks);

TEST_P(Ranks, AgreeWithStock)
{
  expect_same(liquid(3, BOX) + NVE, GetParam());
  expect_same(liquid(2, "prism 0 7 0 6 0 6 2 -1 1") + "fix move all npt temp 1 1 0.5 tri 1 1 5\n",
              GetParam());
}

TEST_P(Ranks, CanBeThinnerThanTheCutoff)
{
  for (const char *grid : {"processors * 1 1", "processors 1 1 *"})
    expect_same(liquid(2, "block 0 4 0 5 0 2", grid) + NVE, GetParam());
}

TEST_P(Ranks, CanOwnNoAtoms)
{
  expect_same(flying_ball(), GetParam());
  expect_same(flying_ball("boundary f p m") + "fix wall all wall/reflect xlo EDGE xhi EDGE\n",
              GetParam());
}

TEST_P(Ranks, CanBeBalanced)
{
  expect_same(flying_ball() + "balance 0.9 shift xyz 10 1.01\n", GetParam());
}

TEST_P(Ranks, CanBeBalancedDuringARun)
{
  const std::string even = "fix even all balance 10 0.9 shift xyz 10 1.01";
  expect_same(flying_ball() + even + "\n", GetParam());
  expect_same(flying_ball() + even + " weight group 1 all 2.0\n", GetParam(), "host");
  expect_same_as_stock({"",
                        polymers() + "bond_style harmonic\nbond_coeff * 100 1.1\n" + NVE +
                            "fix even all balance 0 0.9 shift xyz 10 1.01\n"},
                       GetParam());

  Twins both(in_double(GetParam()));
  EXPECT_TRUE(ran_fused(
      both.run(flying_ball() + even + "\nthermo_style custom step f_even f_even[*]\nrun 45"),
      both.backend, "resident"));
  EXPECT_EQ(both.fused.thermo(), both.stock.thermo());
  EXPECT_EQ(both.fused->atom->nlocal, both.stock->atom->nlocal);
}

TEST_P(Ranks, CanBeTiles)
{
  expect_same(flying_ball() + "comm_style tiled\n", GetParam());
  expect_same(flying_ball() + "comm_style tiled\nbalance 0.9 rcb\n", GetParam(), mode_on_tiles());
  expect_same(flying_ball() + "comm_style tiled\nfix even all balance 10 0.9 rcb\n", GetParam(),
              mode_on_tiles());
}

TEST_P(Ranks, CarryTheDataOfStockFixesAlong)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(flying_ball() + R"(
    fix own all property/atom d_mark
    variable mark atom id*0.5
    set group all d_mark v_mark
    fix tether all spring/self 0.5
    compute moved all displace/atom
    compute mark all property/atom d_mark
    variable mixed atom c_mark*c_moved[4]+id*c_moved[1]
    compute total all reduce sum v_mixed
    thermo_style custom step temp pe f_tether c_total
    run 60)"),
                        GetParam(), "resident"));
  both.expect_same();
  for (const char *column : {"c_total", "f_tether"})
    EXPECT_NEAR(both.fused.thermo().at(column) / both.stock.thermo().at(column), 1.0, 1e-6);
}

TEST_P(Ranks, RepeatBitForBit)
{
  Values velocities[2];
  for (Values &v : velocities) {
    Simulation fused(Simulation::FUSED, GetParam().device == "cpu" ? 2 : 1);
    const std::string output = fused.run(GetParam().command() + "fuse tune off\n" + liquid(2, BOX) +
                                         "fix move all nvt temp 1 1 0.5\nrun 40");
    ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
    EXPECT_EQ(output.find("halo: rank 0 sends") != std::string::npos, rank_count() > 1);
    v = fused.per_atom("v");
  }
  EXPECT_EQ(velocities[0], velocities[1]);
}

TEST_P(Ranks, SpendNothingOnEmptySpace)
{
  Simulation fused(Simulation::FUSED);
  const std::string output = fused.run(GetParam().command() + liquid() + NVE + R"(
    change_box all x final 0 900 y final 0 900 z final 0 900 units box
    atom_modify sort 10 0
    run 40)");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output, HasSubstr("cells sparse"));
  // Stock would sort into 240 million bins.
  EXPECT_LT(fused->atom->nbins, 100000);
}

}    // namespace
