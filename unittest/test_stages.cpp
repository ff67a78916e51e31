// Fixes as stages, against the stock fixes: trajectories, outputs and the number of passes.
#include "comparison.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <regex>

using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

const std::string GROUPS = "group odd id 1:2000:2\ngroup even subtract all odd\ngroup some id "
                           "1:2000:3\nvariable rising equal 1+2*time\n";
const std::string NVE = "fix move all nve\n";
const std::string CUBE = "block 0 5 0 5 0 5", TILTED = "prism 0 5 0 5 0 5 1 -1 2";

struct Script {
  std::string name, fixes;
  std::string outputs;    // thermo columns
  int passes;             // a step, without output
  std::string region = CUBE, before{}, mode = "resident";

  std::string text() const
  {
    return liquid(2, region, before) + GROUPS + fixes +
        "\nthermo_style custom step temp pe press pxy vol ecouple nbuild " + outputs +
        "\nthermo 13\n";
  }
};

std::ostream &operator<<(std::ostream &out, const Script &script)
{
  return out << script.name;
}

std::vector<Script> scripts()
{
  const std::string slab = "boundary p p f", roomy = "change_box all z delta -1 1 units box\n";
  const std::string both = "fix_modify it energy yes virial yes\n";
  return {
      {"nve_limit", "fix it all nve/limit 0.008", "f_it", 1},
      {"nvt", "fix it all nvt temp 1.5 1.0 0.2 tchain 5 tloop 2 drag 0.3", "f_it f_it[1] f_it[7]",
       2},
      {"nvt_on_two_groups",
       "fix it odd nvt temp 1.5 1.5 0.2\nfix other even nvt temp 1 1 0.3 tchain 1", "f_it f_other",
       3},
      {"npt_iso", "fix it all npt temp 1.5 1.2 0.2 iso 1 3 1 pchain 4 ploop 2", "f_it f_it[8]", 2},
      {"npt_aniso", "fix it all npt temp 1.5 1.5 0.2 x 1 1 1 y 2 3 1 drag 0.2 mtk no nreset 10",
       "f_it lx ly", 2},
      {"npt_tri", "fix it all npt temp 1.5 1.5 0.2 tri 1 2 1 fixedpoint 1 2 3", "f_it xy yz xlo", 2,
       TILTED},
      {"npt_dilating_a_group", "fix it odd npt temp 1.5 1.5 0.2 iso 1 1 2 dilate odd", "f_it", 2},
      {"npt_flipping", "fix it all npt temp 1.5 1.5 0.2 iso 1 1 2 xy 60 60 0.6", "xy", 2,
       "prism 0 5 0 5 0 5 2.49 0 0"},
      {"nph", "fix it all nph aniso 1 1 1 pchain 0", "f_it lz", 2},
      {"berendsen",
       NVE + "fix it odd temp/berendsen 1 2 0.1\nfix squeeze all press/berendsen aniso 1 1 5",
       "f_it lx", 3},
      {"berendsen_partial", NVE + "fix it odd press/berendsen iso 1 1 20 dilate partial", "lx", 2},
      {"rescale", NVE + "fix it all temp/rescale 1 v_rising 0 0.05 0.5", "f_it", 2},
      {"setforce", NVE + "fix it odd setforce NULL 0.5 v_rising", "f_it[1] f_it[2] f_it[3]", 1},
      {"addforce",
       NVE + "fix it some addforce 0.5 v_rising -1\n" + both +
           "fix rare odd addforce 1 0 0 every 4",
       "f_it f_it[2] f_rare", 1, TILTED},
      {"aveforce", NVE + "fix it some aveforce NULL 0.3 v_rising", "f_it[1] f_it[3]", 2},
      {"gravity", NVE + "fix it odd gravity v_rising spherical 20 130\nfix_modify it energy yes",
       "f_it", 1},
      {"viscous", NVE + "fix it some viscous 0.5 scale 2 3.0", "", 1},
      {"momentum", NVE + "fix it odd momentum 1 linear 1 0 1", "", 2},
      {"angular_momentum", NVE + "fix it some momentum 1 linear 1 1 1 angular rescale", "", 6,
       TILTED},
      {"spring_self", NVE + "fix it odd spring/self v_rising xz\nfix_modify it energy yes", "f_it",
       1, TILTED},
      {"reflecting_walls",
       NVE +
           "variable top equal 8.3+0.2*time\nfix it all wall/reflect zlo EDGE zhi v_top units box",
       "atoms", 1, CUBE, slab},
      {"wall_lj93",
       roomy + NVE + "fix it all wall/lj93 zlo EDGE 1 1 2.5 zhi EDGE v_rising 0.9 3\n" + both,
       "f_it f_it[1] f_it[2] pzz", 1, CUBE, slab},
      {"wall_lj126",
       roomy + NVE +
           "variable floor equal -1+time\nfix it all wall/lj126 zlo v_floor 1 1 2.5 zhi EDGE 1 1 "
           "1.12 units box\n" +
           both,
       "f_it f_it[1] pzz", 1, CUBE, slab},
      {"deform_x", NVE + "fix it all deform 1 x erate 0.2 y volume z volume", "lx ly", 1},
      {"deform_v", NVE + "fix it all deform 1 xy erate 1.0 remap v", "xy", 1,
       "prism 0 5 0 5 0 5 2 0 0"},
      {"deform_none",
       NVE +
           "variable by equal 0.3*time\nvariable rate equal 0.3\nfix it all deform 1 z variable "
           "v_by v_rate remap none",
       "lz", 1},
      {"cold_bath", NVE + "fix it odd langevin 0 0 0.5 7 scale 2 4.0 tally yes zero yes", "f_it",
       2},
      {"region",
       NVE + "region half block 0 2 INF INF INF INF\nfix it all setforce 0 NULL NULL region half",
       "f_it[1]", 2, CUBE, "", "synced"},
      {"atom_variable", NVE + "variable pull atom -0.1*(x-4)*vy\nfix it all addforce v_pull 0 0",
       "f_it[1]", 2, CUBE, "", "synced"},
      {"variable_of_atoms",
       NVE + "variable pull equal -xcm(odd,x)*vcm(odd,y)\nfix it all addforce v_pull 0 0", "", 2,
       CUBE, "", "synced"},
      {"biased_thermostat",
       "compute flat all temp/partial 1 1 0\nfix it all npt temp 1 1 0.2 tri 1 1 2\nfix_modify it "
       "temp flat",
       "f_it", 2, TILTED, "", "synced"},
      {"sllod", "fix it all nvt/sllod temp 1 1 0.2\nfix shear all deform 1 xy erate 1.0 remap v",
       "f_it xy", 2, "prism 0 5 0 5 0 5 2 0 0", "", "synced"},
      {"indenter",
       NVE + "fix it all indent 10 sphere 2 2 2 1\nfix hold all recenter INIT INIT INIT", "f_it", 3,
       CUBE, "", "synced"},
      {"exchanges",
       NVE +
           "region half block 0 2 INF INF INF INF\nfix it all thermal/conductivity 2 z 4\nfix flow "
           "all viscosity 5 x y 4\nfix warm all ehex 3 2.0 region half\nfix gate odd oneway 7 half "
           "z",
       "", 2, CUBE, "", "synced"},
      {"rough_wall",
       NVE + "fix it all wall/reflect/stochastic diffusive 9 zlo EDGE 1 0.5 0 0 zhi EDGE 1 0 0 0",
       "", 2, CUBE, slab, "synced"},
      {"per_atom_wall_stress",
       roomy + NVE + "fix it all wall/lj93 zlo EDGE 1 1 2.5 zhi EDGE 1 1 2.5\n" + both +
           "compute each all stress/atom NULL\ncompute sum all reduce sum c_each[3]",
       "c_sum", 1, CUBE, slab},
      {"dynamic_group",
       "region half block 0 2 INF INF INF INF\ngroup left dynamic all region half every 3\n" + NVE +
           "fix it left viscous 1.0\ncompute hot left temp",
       "c_hot", 0, CUBE, "", "host"}};
}

// How often the run's passes ran, in all.
int passes_in(const std::string &output)
{
  int total = 0;
  const std::regex pass("\n  pass: .*\\((\\d+)x\\)");
  const std::string summary = output.substr(output.rfind("FUSE: "));
  for (std::sregex_iterator it(summary.begin(), summary.end(), pass), end; it != end; ++it)
    total += std::stoi(it->str(1));
  return total;
}

class Stages : public testing::TestWithParam<std::tuple<Backend, Script>> {};

TEST_P(Stages, AgreeWithStock)
{
  const auto &[backend, script] = GetParam();
  SKIP_IF_ABSENT(backend);
  Twins both(backend);
  const std::string output = both.run(script.text() + "run 30");
  ASSERT_TRUE(ran_fused(output, backend, script.mode));
  both.expect_same();
  if (script.mode == "resident" && rank_count() == 1) {
    // The first step and the three with output have a few more.
    EXPECT_GE(passes_in(output), 30) << output;
    EXPECT_LE(passes_in(output), 30 * script.passes + 8) << output;
  }
  // Without its start, fix deform snaps the box back, and the overlaps that follow blow SLLOD up.
  const std::string more = script.name == "sllod" ? "run 9 pre no start 0" : "run 9 pre no";
  EXPECT_TRUE(ran_fused(both.run(more), backend, script.mode));
  both.expect_same();
}

// The same stages on LAMMPS's own arrays, around forces that FUSE does not compute.
class HostStages : public Stages {};

TEST_P(HostStages, AgreeAroundAStockPairStyle)
{
  const auto &[backend, script] = GetParam();

  Simulation stock(Simulation::PLAIN), fused(Simulation::PLAIN, backend.threads);
  stock.run(script.text() + "run 30");
  const std::string output =
      fused.run(backend.command() + script.text() + "fix fused all fuse\nrun 30");
  EXPECT_THAT(output, ContainsRegex("mode=host.*pair style lj/cut is stock code"));
  if (script.mode != "synced") {
    EXPECT_GE(passes_in(output), 30);
  }
  expect_same_trajectory(fused, stock, backend);
}

std::string name_of(const testing::TestParamInfo<Stages::ParamType> &test)
{
  return std::get<Backend>(test.param).name() + "_" + std::get<Script>(test.param).name;
}

std::vector<Backend> stage_backends()
{
  std::vector<Backend> chosen = main_backends();
  chosen.push_back({"cpu", "double", "simd avx2", 3});
  chosen.push_back({"cpu", "double", "simd scalar", 1});
  return chosen;
}

INSTANTIATE_TEST_SUITE_P(, Stages,
                         testing::Combine(testing::ValuesIn(stage_backends()),
                                          testing::ValuesIn(scripts())),
                         name_of);
INSTANTIATE_TEST_SUITE_P(, HostStages,
                         testing::Combine(testing::Values(Backend{"cpu", "double", "", 1},
                                                          Backend{"cpu", "double", "", 2}),
                                          testing::ValuesIn(scripts())),
                         name_of);

// Fixes in a random order, on random groups. With `noisy`, some have noise.
std::string random_fixes(std::mt19937 &random, bool noisy)
{
  const std::vector<std::string> movers = {"nve", "nve/limit 0.01", "nvt temp 1.2 1.6 0.3",
                                           "npt temp 1.4 1.4 0.3 aniso 1 1 3"};
  std::vector<std::string> others = {"setforce NULL NULL 0.1",
                                     "addforce 0.2 0 v_rising",
                                     "aveforce 0.1 NULL NULL",
                                     "gravity 0.5 vector 1 2 3",
                                     "viscous 0.3",
                                     "spring/self 2.0",
                                     "momentum 4 linear 1 1 1 angular",
                                     "temp/berendsen 1 2 0.5",
                                     "temp/rescale 7 1.3 1.3 0.01 0.8",
                                     "lineforce 1 1 0",
                                     noisy ? "langevin 1 2 0.5 41 tally yes"
                                           : "langevin 0 0 0.5 41 tally yes"};
  std::shuffle(others.begin(), others.end(), random);
  const char *const groups[] = {"all", "odd", "even", "some"};
  std::vector<std::string> fixes = {"odd " + movers[random() % 4], "even " + movers[random() % 3]};
  for (unsigned n = 0, count = 1 + random() % 4; n < count; n++)
    fixes.push_back(groups[random() % 4] + (" " + others[n]));
  std::shuffle(fixes.begin(), fixes.end(), random);
  std::string script;
  for (std::size_t n = 0; n < fixes.size(); n++) script += fmt::format("fix f{} {}\n", n, fixes[n]);
  return script +
      fmt::format("thermo_style custom step temp pe press pyz econserve\nthermo {}\n",
                  1 + random() % 12);
}

std::string mode_of(const std::string &fixes)
{
  return fixes.find("lineforce") == std::string::npos ? "resident" : "synced";
}

// Every script compiles kernels of its own on a device.
unsigned seeds_for(const Backend &backend)
{
  return backend.device == "cpu" ? 60 : 3;
}

FOR_MAIN_BACKENDS(RandomScripts);

TEST_P(RandomScripts, AgreeWithStock)
{
  for (unsigned seed = 0; seed < seeds_for(GetParam()); seed++) {
    std::mt19937 random(seed);
    const std::string fixes = random_fixes(random, false);
    SCOPED_TRACE(fixes);
    Twins both(GetParam());
    ASSERT_TRUE(ran_fused(both.run(liquid(2, seed % 2 ? CUBE : TILTED) + GROUPS + fixes + "run 24"),
                          GetParam(), mode_of(fixes)));
    both.expect_same();
    if (GetParam().is_mixed()) continue;
    const Values forces = both.stock.per_atom("f");
    EXPECT_LT(rms_difference(both.fused.per_atom("f"), forces), 1e-10 * rms(forces));
  }
}

TEST_P(RandomScripts, GiveTheSameMergedAndOneByOne)
{
  for (unsigned seed = 100; seed < 100 + seeds_for(GetParam()); seed++) {
    std::mt19937 random(seed);
    const std::string fixes = random_fixes(random, true),
                      script = liquid(2, CUBE) + GROUPS + fixes + "run 24";
    SCOPED_TRACE(fixes);
    Simulation merged(Simulation::FUSED), apart(Simulation::FUSED);
    const std::string output = merged.run(GetParam().command() + script);
    ASSERT_TRUE(ran_fused(output, GetParam(), mode_of(fixes)));
    EXPECT_GT(passes_in(apart.run(GetParam().command() + "fuse merge off\n" + script)),
              passes_in(output));
    expect_same_trajectory(merged, apart, GetParam());
  }
}

FOR_MAIN_BACKENDS(Fixes);

TEST_P(Fixes, BathAndSetforceAreOnePassAStep)
{
  Simulation fused(Simulation::FUSED);
  const std::string output =
      fused.run(GetParam().command() + liquid() + GROUPS + NVE +
                "fix bath all langevin 1 1 1 5\nfix hold some setforce 0 0 0\nrun 50");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(
      output,
      HasSubstr("noise: fix bath has stock's distribution, but not stock's random numbers"));
  if (rank_count() > 1) return;
  EXPECT_THAT(output,
              HasSubstr("pass: forces, bath: bath, hold: set_force, move: kick kick drift; ends "
                        "because the forces need all atoms in place (49x)"));
  EXPECT_THAT(output,
              HasSubstr("move: kick, output: kinetic; ends because a global sum is needed (1x)"));
}

TEST_P(Fixes, QuietStepsLeaveADeviceBusy)
{
  if (GetParam().device == "cpu" || rank_count() > 1) GTEST_SKIP() << "only for one device";
  Twins both(GetParam());
  const std::string output = both.run(liquid(1, CUBE, "boundary p p f") + NVE + R"(
    change_box all z delta -1 1 units box
    fix bath all langevin 0 0 20 5 tally yes
    fix walls all wall/lj93 zlo EDGE 1 1 2.5 zhi EDGE 1 1 2.5
    thermo_style custom step temp pe f_bath f_walls nbuild ndanger
    run 60)");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  both.expect_same();
  // One for each rebuild, and a few at the two ends of the run.
  EXPECT_LE(device_waits_in(output), both.fused.thermo().at("Nbuild") + 14);
}

TEST_P(Fixes, KeepAPlanarSystemFlat)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(R"(dimension 2
    lattice hex 0.8
    region box block 0 14 0 8 -0.5 0.5
    create_box 1 box
    create_atoms 1 box
    mass 1 1
    velocity all create 1.0 3 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1 1
    fix move all npt temp 1 1 0.3 iso 1 1 2
    fix lift all addforce 0 0 1
    fix flat all enforce2d
    run 30)"),
                        GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Fixes, ContinueFromRestartsBothWays)
{
  const std::string fixes = "fix move all npt temp 1.5 1.5 0.2 tri 1 1 1\nfix tie odd spring/self "
                            "3\nfix hot even temp/berendsen 1 1 1\n"
                            "thermo_style custom step temp pe vol f_move f_tie f_hot\n";
  Twins writers(GetParam());
  writers.run(liquid(2, TILTED) + GROUPS + fixes + "run 15");
  writers.stock.run("write_restart " + scratch_file("by_stock"));
  writers.fused.run("write_restart " + scratch_file("by_fuse"));
  Twins readers(GetParam());
  const std::string rest = "\n" + fixes + "run 15";
  EXPECT_THAT(readers.stock.run("read_restart " + scratch_file("by_fuse") + rest),
              HasSubstr("All restart file peratom fix info was re-assigned"));
  EXPECT_TRUE(ran_fused(readers.fused.run("read_restart " + scratch_file("by_stock") + rest),
                        GetParam(), "resident"));
  readers.expect_same();
}

TEST_P(Fixes, ReportAnAtomInsideAWall)
{
  if (rank_count() > 1) GTEST_SKIP() << "LAMMPS raises this error on one rank only";
  Simulation fused(Simulation::FUSED);
  EXPECT_THAT(fused.error_of(GetParam().command() + liquid(1, CUBE, "boundary p p f") + NVE + R"(
    fuse strict yes
    change_box all z delta -2 2 units box
    variable floor equal -2+4*floor(step/5)
    fix it all wall/lj93 zlo v_floor 1 1 2.5 units box
    run 8)"),
              HasSubstr("Particle on or inside fix wall surface"));
  EXPECT_TRUE(std::isfinite(rms(fused.per_atom("x")) + rms(fused.per_atom("v"))));
}

TEST_P(Fixes, LeaveTheEngineWhenTheBoxGetsTooThin)
{
  Twins both(GetParam());
  const std::string output = both.run(liquid(1, "block 0 2 0 5 0 5") + NVE +
                                      "fix it all deform 1 x scale 0.8 y volume\nrun 40");
  EXPECT_TRUE(ran_fused(output, GetParam(), "host"));
  EXPECT_THAT(output, ContainsRegex("from step [0-9]+, the box is thinner"));
  both.expect_same();
}

TEST(FixFuse, EveryNamedStyleInstallsTheRunStyle)
{
  for (const char *style : {"fuse",
                            "nvt/fuse temp 1 1 1",
                            "npt/fuse temp 1 1 1 iso 1 1 5",
                            "nph/fuse iso 1 1 5",
                            "nve/limit/fuse 0.1",
                            "langevin/fuse 1 1 1 3",
                            "temp/berendsen/fuse 1 1 1",
                            "temp/rescale/fuse 1 1 1 0 1",
                            "press/berendsen/fuse iso 1 1 50",
                            "setforce/fuse 0 0 0",
                            "addforce/fuse 1 0 0",
                            "aveforce/fuse 1 0 0",
                            "gravity/fuse 1 chute 20",
                            "viscous/fuse 1",
                            "momentum/fuse 1 linear 1 1 1",
                            "spring/self/fuse 1",
                            "deform/fuse 1 x scale 1.01",
                            "wall/reflect/fuse zlo EDGE",
                            "wall/lj93/fuse zlo -1 1 1 2",
                            "wall/lj126/fuse zlo -1 1 1 2"}) {
    const bool wall = style[0] == 'w', bare = std::string(style) == "fuse";
    const std::string output = Simulation(Simulation::PLAIN)
                                   .run(liquid(1, CUBE, wall ? "boundary p p f" : "") +
                                        (bare ? NVE : "") + "fix it all " + style + "\nrun 2");
    EXPECT_THAT(output, ContainsRegex(bare ? "pass: move: " : "pass: it: ")) << style;
  }
}

TEST(FixFuse, RefusesArgumentsAndGroups)
{
  Simulation simulation(Simulation::PLAIN);
  simulation.run(liquid() + GROUPS);
  EXPECT_THAT(simulation.error_of("fix it all fuse device cpu"), HasSubstr("takes no arguments"));
  EXPECT_THAT(simulation.error_of("fix it odd fuse"), HasSubstr("must be on group all"));
}

}    // namespace
