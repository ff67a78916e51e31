// Pair styles with charges, PPPM, and split kernels, against stock.
#include "../src/fuse_versions.h"
#include "molecules.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <random>

using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";
const std::string SPECIAL = "lj 0 0.3 0.6 coul 0.1 0 0.8";
const std::string CUBE = "block 0 6 0 6 0 6", TILTED = "prism 0 6 0 6 0 6 2 -1 3";

Case on_mesh(const std::string &name, const std::string &script,
             const std::string &mode = "resident")
{
  return {name, script, mode, "run 20", true, 10.0, "pppm"};
}

std::vector<Case> style_cases()
{
  const std::string lj = "\npair_coeff 1 1 1.0 1.0\npair_coeff 2 2 0.6 0.9\n";
  const std::string own =
      "\npair_coeff 1 1 1.0 1.0 2.0 2.7\npair_coeff 2 2 0.6 0.9 2.4 1.9\npair_modify shift yes\n";
  const std::string mesh = "pair_modify table 0\nkspace_style pppm 1e-3\n";
  const std::pair<std::string, std::string> styles[] = {
      {"cut", "lj/cut/coul/cut 2.5" + own},
      {"debye", "lj/cut/coul/debye 0.7 2.5" + own},
      {"dsf", "lj/cut/coul/dsf 0.6 2.2 3.0" + lj},
      {"charmm", "lj/charmm/coul/charmm 1.8 2.4 2.1 3.0" + lj},
      {"long", "lj/cut/coul/long 3.0 2.5" + lj + mesh},
      {"charmm_long", "lj/charmm/coul/long 1.8 2.4 3.0" + lj + mesh},
      {"charmmfsw_long", "lj/charmmfsw/coul/long 1.8 2.4 3.0" + lj + mesh},
      {"class2_long", "lj/class2/coul/long 2.5 3.0" + lj + "pair_modify shift yes\n" + mesh},
      {"buck_long",
       "buck/coul/long 2.5 3.0\npair_coeff * * 4e5 0.082 3.0\npair_coeff 1 2 3e5 0.08 2.0 2.0\n" +
           mesh},
      {"bare_cut", "coul/cut 3.0\npair_coeff * *\npair_coeff 1 2 2.0\ntimestep 0.001\n"},
      {"bare_long", "coul/long 3.0\npair_coeff * *\ntimestep 0.001\n" + mesh}};
  std::vector<Case> all;
  for (const auto &[name, style] : styles)
    all.push_back({name, charged_chains(SPECIAL, CUBE, 2) + "pair_style " + style + NVE, "resident",
                   "run 20"});
  return all;
}

FOR_MAIN_BACKENDS(Coulomb);

TEST_P(Coulomb, EveryStyleAgreesWholeAndSplit)
{
  // On devices, where each variant has to be compiled, LAMMPS's references cover every style.
  const bool all = GetParam().device == "cpu";
  for (const Case &test : style_cases()) {
    if (!all && test.name != "cut" && test.name != "dsf") continue;
    for (const std::string options : {"split off", "split on", "split on simd avx2",
                                      "split off simd sse4", "split off simd scalar"}) {
      if (options.find("simd") != std::string::npos && (!all || rank_count() > 1)) continue;
      SCOPED_TRACE(test.name + " " + options);
      expect_same_as_stock(test, {GetParam().device, GetParam().precision, options, 1});
    }
  }
}

TEST_P(Coulomb, SpecialBondsHoldInAnyCell)
{
  for (const char *special :
       {"lj/coul 0 0 0", "lj 1 1 1 coul 0 0.5 1", "lj 0 0.2 1 coul 1 1 1", "amber"})
    for (const std::string &region : {std::string("block 0 3 0 3 0 4"), TILTED}) {
      SCOPED_TRACE(special + (" " + region));
      Case test = on_mesh("", charged_chains(special, region) + ewald_forces() + NVE);
      // In the small box, which image of a partner is the nearest changes between rebuilds.
      test.lists_are_complete = region == TILTED;
      expect_same_as_stock(test, GetParam());
    }
  // Here the engine has LAMMPS's ghosts.
  Case thin =
      on_mesh("", charged_chains(SPECIAL, "block 0 1 0 6 0 6") + ewald_forces() + NVE, "host");
  thin.lists_are_complete = false;
  expect_same_as_stock(thin, GetParam());
}

TEST_P(Coulomb, WorksInSIUnits)
{
  expect_same_as_stock({"", R"(
    units si
    atom_style charge
    lattice fcc 5.7e-10
    region box block 0 6 0 6 0 6
    create_box 1 box
    create_atoms 1 box
    mass 1 6.63e-26
    variable q atom 2e-20*(2*(id%2)-1)
    set group all charge v_q
    displace_atoms all random 0.04 0.04 0.04 41
    velocity all create 150 42 loop geom
    pair_style lj/cut/coul/long 8.5e-10
    pair_modify table 0
    pair_coeff * * 1.65e-21 3.4e-10
    kspace_style pppm 1e-4
    kspace_modify gewald 3e9 mesh 24 24 24
    neighbor 1.5e-10 bin
    timestep 1e-14
  )" + NVE,
                        "resident", "run 20", true, 10.0, "pppm"},
                       GetParam());
}

FOR_MAIN_BACKENDS(Mesh);

TEST_P(Mesh, AgreesWithStock)
{
  const std::string cube = charged_chains() + ewald_forces(),
                    tilted = charged_chains(SPECIAL, TILTED) + ewald_forces();
  const std::string slab = charged_chains(SPECIAL, CUBE, 1, "boundary p p f") + ewald_forces() +
      "fix wall all wall/reflect zlo EDGE zhi EDGE\n";
  // Where atoms move after the step's forces, only the trajectory can be compared.
  const auto moved_last = [](Case test) {
    test.lists_are_complete = false;
    return test;
  };
  const Case cases[] = {
      on_mesh("cube", cube + NVE),
      on_mesh("tilted_npt", tilted + "fix move all npt temp 1.5 1.5 0.5 tri 2 2 2\n"),
      moved_last(on_mesh("sheared", tilted + NVE + "fix shear all deform 1 xy erate 0.3\n")),
      moved_last(on_mesh("berendsen", cube + NVE + "fix press all press/berendsen iso 1 1 5\n")),
      on_mesh("slab", slab + "kspace_modify slab 3.0\n" + NVE),
      on_mesh("charged_slab", slab + "set atom 5 charge 4\nkspace_modify slab 2.5\n" + NVE),
      on_mesh("host", cube + NVE + UNKNOWN_FIX, "host")};
  for (const Case &test : cases) {
    SCOPED_TRACE(test.name);
    expect_same_as_stock(test, GetParam());
  }
}

TEST_P(Mesh, AgreesInTiltedAndAutomaticSlabs)
{
  if (!LAMMPS_NS::FUSE_SINCE_4JUL2026) GTEST_SKIP() << "these came after this LAMMPS";
  for (const auto &[region, factor] :
       {std::pair("prism 0 6 0 6 0 6 2 0 0", "2.5"), std::pair("block 0 6 0 6 0 6", "auto")}) {
    SCOPED_TRACE(region);
    expect_same_as_stock(
        on_mesh("",
                charged_chains(SPECIAL, region, 1, "boundary p p f") + ewald_forces() + NVE +
                    "fix wall all wall/reflect zlo EDGE zhi EDGE\nset atom 5 charge 4\n"
                    "kspace_modify slab " +
                    factor + "\n"),
        GetParam());
  }
}

TEST_P(Mesh, TakesEveryOrderAndShape)
{
  const int cases = GetParam().device == "cpu" ? 12 : 2;
  for (int seed = 0; seed < cases; seed++) {
    std::mt19937 random(seed);
    // Coarse meshes have aliases that count, and even ones have ambiguous waves.
    const auto points = [&] { return std::array{4, 5, 6, 9, 10, 15, 16}[random() % 7]; };
    const std::string settings =
        fmt::format("kspace_modify order {} mesh {} {} {} gewald {}\n", 7 - seed * 5 % 6, points(),
                    points(), points(), 0.7 + 0.1 * (seed % 7));
    SCOPED_TRACE(settings);
    expect_same_as_stock(on_mesh("",
                                 charged_chains(SPECIAL, seed % 2 ? CUBE : TILTED, 3) +
                                     ewald_forces() + settings + NVE),
                         {GetParam().device, GetParam().precision, "",
                          GetParam().device == "cpu" ? 1 + seed % 3 : 1});
  }
}

TEST_P(Mesh, IsNoFurtherFromEwaldThanStock)
{
  const std::string ions = charged_chains("lj/coul 1 1 1");
  Twins twins(GetParam());
  // The mesh's error has to be a thousand times the rounding of a force.
  const double accuracy = GetParam().is_mixed() ? 1e-2 : 1e-3;
  const std::string output =
      twins.run(ions + ewald_forces(fmt::format("pppm {}", accuracy)) + "run 1");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  ASSERT_TRUE(ran_kernels(output, "pppm"));
  Simulation exact(Simulation::PLAIN);
  exact.run(ions + ewald_forces("ewald 1e-9", 4.5) + "run 0");
  const Values wanted = exact.per_atom("f");
  const double stock_error = rms_difference(twins.stock.per_atom("f"), wanted);
  EXPECT_LT(stock_error, accuracy);
  // The last digits are rounding's, and could go either way.
  EXPECT_LE(rms_difference(twins.fused.per_atom("f"), wanted), 1.001 * stock_error);
}

TEST_P(Mesh, ServesStockPairStyles)
{
  Twins twins(GetParam());
  const std::string output = twins.run(charged_chains() + R"(
    pair_style born/coul/long 3
    pair_coeff * * 1 0.2 1.2 1 1
    kspace_style pppm 1e-4
  )" + NVE + "run 20");
  EXPECT_THAT(output,
              ContainsRegex("device=" + GetParam().device +
                            ".*mode=host.*kernel: pppm[a-z_]* ran 21 times"));
  twins.expect_same();
}

TEST_P(Mesh, LeavesWhatItLacksToStockCode)
{
  const std::pair<std::string, std::string> cases[] = {
      {ewald_forces("ewald 1e-4"), "kspace style ewald is stock code"},
      {ewald_forces() + "kspace_modify diff ad gewald 1 mesh 20 20 20\n",
       "because kspace_modify diff is ad"},
      {ewald_forces() +
           "group some id 1:50\ncompute between some group/group all kspace yes\nthermo_style "
           "custom step temp pe pxx c_between\n",
       "because compute between uses the stock mesh"}};
  for (const auto &[forces, why] : cases) {
    Twins twins(GetParam());
    const std::string output = twins.run(charged_chains() + forces + NVE + "run 10");
    EXPECT_TRUE(ran_fused(output, GetParam(), "host"));
    EXPECT_THAT(output, HasSubstr(why));
    twins.expect_same();
  }
}

TEST_P(Mesh, RestsWithoutCharges)
{
  expect_same_as_stock({"",
                        charged_chains() + ewald_forces() +
                            "set group all charge 0\nkspace_modify gewald 1 mesh 8 8 8\n" + NVE},
                       GetParam());
}

FOR_MAIN_BACKENDS(Split);

Backend split(const Backend &backend, const std::string &choice)
{
  return {backend.device, backend.precision, "split " + choice, 1};
}

// One atom in seven is an ion.
std::string dilute()
{
  return charged_chains(SPECIAL, CUBE, 7) + ewald_forces("pppm 1e-4", 4.0);
}

TEST_P(Split, LeavesOutAtomsOnEitherSide)
{
  for (const char *more : {"", "pair_coeff * 2 0 1\ntimestep 0.001\n"})
    for (const bool host : {false, true}) {
      SCOPED_TRACE(more);
      expect_same_as_stock(on_mesh("", dilute() + more + NVE + (host ? UNKNOWN_FIX : ""),
                                   host ? "host" : "resident"),
                           split(GetParam(), "on"));
    }
}

// Lists at the van der Waals cutoff would miss other pairs than stock's do.
TEST_P(Split, MissesOnlyThePairsThatStockMisses)
{
  expect_same_as_stock({"",
                        dilute() +
                            "pair_style lj/cut/coul/cut 2.2 4\npair_coeff * * 1 1\nkspace_style "
                            "none\nneighbor 0.05 bin\nneigh_modify every 25 check no\n" +
                            NVE,
                        "resident", "run 49", false},
                       split(GetParam(), "on"));
}

TEST_P(Split, FollowsChangesBetweenRebuilds)
{
  Twins twins(split(GetParam(), "on"));
  twins.run(dilute() + "pair_coeff * 2 0 0.7\ntimestep 0.001\n" + NVE + "run 15");
  // Stock's ghosts would keep the old values until the next rebuild, so these atoms have none.
  twins.run("region core block 2.7 3.3 2.7 3.3 2.7 3.3\ngroup core region core");
  if (rank_count() == 1)
    for (const char *change :
         {"set group core charge 0.7", "set group core type 1", "set group core charge 0"}) {
      SCOPED_TRACE(change);
      EXPECT_TRUE(
          ran_fused(twins.run(change + std::string("\nrun 3 pre no")), twins.backend, "resident"));
      twins.expect_same();
    }

  const std::string output = twins.run(R"(
    variable late equal (step>30)*0.5
    variable ramp equal ramp(0,0.01)
    group some id 3:800:50
    fix charge some adapt 1 atom charge v_late
    fix grow all adapt 1 pair lj/cut/coul/long epsilon 1 2 v_ramp
    fix every all adapt 1 kspace v_late
    neigh_modify check no
    run 20
  )");
  EXPECT_TRUE(ran_fused(output, twins.backend, "host"));
  EXPECT_THAT(output, HasSubstr("split: on, as asked"));
  twins.expect_same();
}

TEST_P(Split, IsEstimatedAndCanBePinned)
{
  Twins twins(GetParam());
  EXPECT_THAT(twins.run(dilute() + NVE + "run 5"), HasSubstr("split: on, by estimate"));
  twins.fused.run("fuse split off");
  EXPECT_THAT(twins.run("run 1"), HasSubstr("split: off, as asked"));
  twins.expect_same();
}

}    // namespace
