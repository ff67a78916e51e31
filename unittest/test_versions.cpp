// Keywords that only some versions of LAMMPS have. Each agrees with stock, or selects stock code.
#include "../src/fuse_versions.h"
#include "molecules.h"

#include <gmock/gmock.h>

using LAMMPS_NS::FUSE_SINCE_4JUL2026;
using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";
const std::string CUBE = "block 0 5 0 5 0 5", NEARLY_FLIPPED = "prism 0 5 0 5 0 5 2.3 0.5 1";

static_assert(LAMMPS_NS::fuse_date_number("4 Feb 2025") == 20250204);
static_assert(LAMMPS_NS::fuse_date_number("22 Dec 2026") == 20261222);

// In the box, the last move comes after the forces.
Case boxed(const std::string &region, const std::string &fixes, const char *mode = "resident")
{
  return {fixes, liquid(2, region) + fixes + "\n", mode, "run 30", false};
}

void expect_all_same_as_stock(std::initializer_list<Case> cases, const Backend &backend)
{
  for (const Case &test : cases) {
    SCOPED_TRACE(test.name);
    expect_same_as_stock(test, backend);
  }
}

FOR_MAIN_BACKENDS(OlderKeywords);

TEST_P(OlderKeywords, LangevinWithGJFIsStockCode)
{
  if (FUSE_SINCE_4JUL2026) GTEST_SKIP() << "this LAMMPS has no such keyword";
  const std::string bath = "fix bath all langevin 1 1 0.5 7 gjf ";
  expect_all_same_as_stock({boxed(CUBE, bath + "vhalf\n" + NVE, "synced"),
                            boxed(CUBE, bath + "vfull\n" + NVE, "synced")},
                           GetParam());
}

FOR_MAIN_BACKENDS(ChangedStyles);

// With no weight, the only force on two bonded beads is noise, and only in the older version.
TEST_P(ChangedStyles, DpdWeighsItsNoiseAsStockDoes)
{
  for (const std::string &more : {std::string(), UNKNOWN_FIX}) {
    Twins both(GetParam());
    const std::string output = both.run(R"(
      atom_style bond
      comm_modify vel yes
      special_bonds lj 0.5 1 1
      region box block 0 9 0 9 0 9
      create_box 1 box bond/types 1 extra/bond/per/atom 1 extra/special/per/atom 1
      mass 1 1
      create_atoms 1 single 1 1 1
      create_atoms 1 single 1.5 1 1
      pair_style hybrid dpd 1 1 7
      pair_coeff * * dpd 25 4.5
      pair_modify pair dpd special lj 0 1 1
      bond_style zero
      bond_coeff *
      create_bonds single/bond 1 1 2
    )" + NVE + more + "run 2");
    EXPECT_TRUE(ran_fused(output, GetParam(), more.empty() ? "resident" : "host"));
    EXPECT_EQ(rms(both.stock.per_atom("f")) == 0.0, FUSE_SINCE_4JUL2026);
    EXPECT_EQ(rms(both.fused.per_atom("f")) == 0.0, FUSE_SINCE_4JUL2026);
  }
}

class NewerKeywords : public OnEachBackend {
  void SetUp() override
  {
    if (!FUSE_SINCE_4JUL2026) GTEST_SKIP() << "these came after this LAMMPS";
    OnEachBackend::SetUp();
  }
};
INSTANTIATE_TEST_SUITE_P(, NewerKeywords, testing::ValuesIn(main_backends()),
                         [](const auto &test) { return test.param.name(); });

TEST_P(NewerKeywords, BarostatKeepsTheVolume)
{
  expect_all_same_as_stock(
      {boxed(CUBE, "fix it all npt temp 1.5 1.5 0.2 x 9 9 1 isochoric yz"),
       boxed(NEARLY_FLIPPED, "fix it all nph z 9 9 1 xy 2 2 1 isochoric y fixedpoint 1 2 3")},
      GetParam());
}

TEST_P(NewerKeywords, BoxDeformsInMidStepAndFlips)
{
  const std::string rescaled = "x trate 0.1 xy erate/rescale 1 xz erate/rescale 0.1 ";
  expect_all_same_as_stock(
      {boxed(NEARLY_FLIPPED, NVE + "fix it all deform 0 xy erate 1.0 remap v"),
       boxed(NEARLY_FLIPPED, "fix it all deform 0 xy erate 1.0 z trate -0.2 remap x\n" + NVE),
       boxed(NEARLY_FLIPPED, NVE + "fix it all deform 0 " + rescaled + "remap v"),
       boxed(NEARLY_FLIPPED, NVE + "fix it all deform 1 " + rescaled + "remap x")},
      GetParam());
}

TEST_P(NewerKeywords, EachFormOfSllodIsSynced)
{
  const std::string sllod = "fix it all nvt/sllod temp 1 1 0.2 ",
                    shear = "\nfix shear all deform 0 xy erate 1.0 remap ";
  expect_all_same_as_stock(
      {boxed(NEARLY_FLIPPED, sllod + "kick yes" + shear + "v", "synced"),
       boxed(NEARLY_FLIPPED, sllod + "peculiar yes" + shear + "none", "synced"),
       boxed(NEARLY_FLIPPED, sllod + "integrator legacy" + shear + "v", "synced")},
      GetParam());
}

TEST_P(NewerKeywords, AdaptReachesMoreCoefficients)
{
  const std::string adapt = "variable by equal 1+4*time\nfix change all adapt 2 ";
  Case torsions{"torsions",
                polymers() + R"(
    bond_style harmonic
    bond_coeff * 200 1.0
    dihedral_style opls
    dihedral_coeff * 1.1 -0.7 2.3 0.4
    improper_style harmonic
    improper_coeff * 30 20
  )" + adapt + "dihedral opls k2 * v_by improper harmonic k 1 v_by\n" +
                    NVE,
                "host", "run 20", false};
  torsions.kernels = "torsion_powers torsion_harmonic";
  expect_all_same_as_stock({torsions,
                            boxed(CUBE,
                                  "pair_style yukawa 1.5 2.5\npair_coeff * * 20\n" + adapt +
                                      "pair yukawa alpha 1 2 v_by scale yes\n" + NVE,
                                  "host")},
                           GetParam());
}

TEST_P(NewerKeywords, HistoriesAndColumnNamesStayResident)
{
  Twins both(GetParam());
  const std::string output = both.run(liquid() + R"(
    fix move all nvt temp 1.5 1.5 0.2
    fix past all store/state 0 vx fy history 2 3 10
    compute then all property/atom history[3][1] history[2][2] history past
    compute sums all reduce sumsq c_then[*]
    thermo_style custom step temp pe pxx f_move[1] c_sums[*]
    thermo_modify colname auto
    thermo 10
    run 30
  )");
  EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_GT(both.stock.thermo().at("c_sums[1]"), 1.0);
  both.expect_same();
}

TEST_P(NewerKeywords, ShakeThatStoresForcesIsStockCode)
{
  Twins both(GetParam());
  const std::string output = both.run(water(Water::SPCE) + R"(
    fix rigid all shake 1e-14 200 0 b 1 a 1 store yes
    compute held all reduce sumsq f_rigid[1]
    thermo_style custom step temp pe pxx c_held
  )" + NVE + "run 5");
  EXPECT_THAT(output, HasSubstr("fix rigid (shake) is stock code, because it has store"));
  both.expect_same();
}

TEST_P(NewerKeywords, ImagesShowMovingWallsAndFoundBonds)
{
  // In mixed precision a pixel could differ.
  const Backend backend = in_double(GetParam());
  const auto draw = [&](Simulation::Suffix suffix, const std::string &keywords) {
    Simulation one(suffix);
    if (suffix == Simulation::FUSED) one.run(backend.command());
    const std::string output = one.run(
        liquid(1, CUBE, "boundary p p f") + NVE +
        "variable top equal 8.4-10*time\nfix wall all wall/reflect zhi v_top zlo EDGE units box\n"
        "dump look all image 10 " +
        scratch_file("look.*.ppm") + " type type size 90 90 adiam 0.3 " + keywords + "\nrun 10");
    return std::pair(output, contents_of(scratch_file("look.10.ppm")));
  };
  const std::string plain = draw(Simulation::PLAIN, "").second;
  for (const auto &[keywords, summary] :
       {std::pair("fix wall type 0 0", "mode=resident"),
        std::pair("autobond 1.2 0.2", "because dump look finds bonds")}) {
    const std::string stock = draw(Simulation::PLAIN, keywords).second;
    const auto [output, fused] = draw(Simulation::FUSED, keywords);
    EXPECT_THAT(output, HasSubstr(summary));
    EXPECT_TRUE(stock != plain) << keywords;
    EXPECT_TRUE(fused == stock) << keywords;
  }
}

}    // namespace
