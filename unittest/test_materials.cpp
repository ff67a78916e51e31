// Many-body styles, tables and the plain formulas, against stock.
#include "materials.h"

#include "comm.h"
#include "fmt/format.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n", CUBE = "block 0 4 0 4 0 4";
const std::string COPPER = with_file("eam", "Cu_u3.eam", "");
const std::string HYDRIDE = with_file("eam/fs", "NiAlH_jea.eam.fs", "Ni Al H");
const std::string SW = with_file("sw", "Si.sw", "Si"),
                  CARBIDE = with_file("tersoff", "SiC.tersoff", "Si C");

// Stock's own rounding in these styles is larger than in lj/cut, as LAMMPS's references allow for.
Case material(const std::string &name, const std::string &script,
              const std::string &mode = "resident")
{
  return {name, script + NVE, mode, "run 20", true, 100.0};
}

Case surface(const std::string &name, const std::string &solid)
{
  return material(name, solid + "change_box all boundary p p f z delta -9 9 units box\n");
}

// One style of each kind, and each with its own way through the kernels.
std::vector<Case> main_cases()
{
  return {
      material("copper", crystal("fcc 3.615") + COPPER),
      surface("hydride_surface", crystal("fcc 3.7", 3) + HYDRIDE),
      material("molten_silicon", crystal("sc 2.6", 1, "block 0 8 0 8 0 8") + SW),
      material("tilted_carbide", crystal("diamond 4.5", 2, "prism 0 4 0 4 0 4 1 -1 2") + CARBIDE)};
}

std::vector<Case> other_cases()
{
  const std::string alloy = with_file("eam/alloy", "CuNi.eam.alloy", "Cu Ni Cu Ni Ni Cu");
  const std::string tersoff = with_file("tersoff", "Si.tersoff", "Si");
  return {material("two_files",
                   crystal("fcc 3.6", 2) + "pair_style eam\npair_coeff 1 1 " +
                       potential_file("Cu_u3.eam") + "\npair_coeff 2 2 " +
                       potential_file("Ni_u3.eam") + "\n"),
          material("six_types", crystal("fcc 3.6", 6) + alloy),
          material("compressed_copper", crystal("fcc 2.9") + COPPER),
          material("liquid_copper", crystal("sc 2.4", 1, "block 0 8 0 8 0 8") + COPPER),
          material("own_kind_excluded",
                   crystal("fcc 3.7", 3) + HYDRIDE + "neigh_modify exclude type 2 2\n"),
          material("nitride", crystal("diamond 4.6", 2, CUBE) + with_file("sw", "GaN.sw", "Ga N")),
          material("compressed_silicon", crystal("fcc 3.2", 1, CUBE) + SW),
          surface("silicon_surface", crystal("diamond 5.43", 1, CUBE) + SW),
          material("molten_tersoff", crystal("sc 2.6", 1, "block 0 8 0 8 0 8") + tersoff),
          material("compressed_tersoff", crystal("fcc 3.2", 1, CUBE) + tersoff),
          material("three_elements",
                   crystal("diamond 5.2", 3, CUBE) +
                       with_file("tersoff shift 0.05", "SiCGe.tersoff", "Si(D) Ge Si(D)")),
          material("groups_excluded",
                   crystal("diamond 4.5", 2, CUBE) + CARBIDE +
                       "group some id 1:400:3\nneigh_modify exclude group some some\n"),
          {"barostat",
           crystal("diamond 5.43", 1, CUBE) + SW +
               "change_box all triclinic\nfix move all npt temp 900 900 0.1 tri 0 0 1\n",
           "resident", "run 20", true, 100.0}};
}

FOR_MAIN_BACKENDS(ManyBody);

TEST_P(ManyBody, AgreeWithStock)
{
  for (const Case &test : main_cases()) {
    SCOPED_TRACE(test.name);
    expect_same_as_stock(test, GetParam());
  }
}

TEST_P(ManyBody, AgreeOnAlloysLiquidsAndUnderPressure)
{
  if (GetParam().device != "cpu" && rank_count() > 1)
    GTEST_SKIP() << "one rank covers the formulas";
  for (const Case &test : other_cases()) {
    SCOPED_TRACE(test.name);
    expect_same_as_stock(test, GetParam());
  }
}

TEST_P(ManyBody, AgreeOnThreadsAndInstructionSets)
{
  if (GetParam().device != "cpu") GTEST_SKIP() << "these are the CPU's choices";
  for (const Case &test : main_cases())
    for (const Backend &way : {Backend{"cpu", GetParam().precision, "", 3},
                               {"cpu", GetParam().precision, "simd avx2", 1},
                               {"cpu", GetParam().precision, "simd sse4", 1},
                               {"cpu", GetParam().precision, "simd scalar", 1}}) {
      SCOPED_TRACE(test.name + " " + way.name());
      expect_same_as_stock(test, way);
    }
}

// The engine then has LAMMPS's ghosts, or an atom meets two images of another.
TEST_P(ManyBody, AgreeInThinBoxes)
{
  for (const Case &test :
       {material("copper", crystal("fcc 3.615", 1, "block 0 1 0 5 0 5") + COPPER, "host"),
        material("carbide", crystal("sc 2.0", 2, "block 0 1 0 8 0 8") + CARBIDE, "host"),
        material("silicon", crystal("diamond 5.43", 1, "block 0 1 0 1 0 6") + SW)}) {
    SCOPED_TRACE(test.name);
    expect_same_as_stock(test, GetParam());
  }
}

TEST_P(ManyBody, TakeLoneAtomsAndDimers)
{
  for (const std::string &style : {COPPER, SW, with_file("tersoff", "Si.tersoff", "Si")})
    expect_same_as_stock(material("", R"(
      units metal
      region box block 0 40 0 40 0 40
      create_box 1 box
      mass 1 30
      create_atoms 1 single 5 5 5
      create_atoms 1 single 19 19 19
      create_atoms 1 single 20.4 20.3 20.2
    )" + style),
                         GetParam());
}

TEST_P(ManyBody, GiveTheSlopeOfTheirEnergy)
{
  if (GetParam().is_mixed()) GTEST_SKIP() << "differences are taken in double";
  for (const std::string &script : {crystal("fcc 3.7", 3, "block 0 2 0 2 0 2") + HYDRIDE,
                                    crystal("sc 2.6", 1, "block 0 3 0 3 0 3") + SW,
                                    crystal("sc 2.2", 2, "block 0 3 0 3 0 3") + CARBIDE}) {
    Simulation fused(Simulation::FUSED);
    const std::string output =
        fused.run("atom_modify map array\n" + GetParam().command() + script + R"(
      fix slopes all numdiff 1 1e-5
      variable miss atom (fx-f_slopes[1])^2+(fy-f_slopes[2])^2+(fz-f_slopes[3])^2
      variable size atom fx^2+fy^2+fz^2
      compute sums all reduce sum v_miss v_size
      thermo_style custom step c_sums[*]
      run 0)");
    ASSERT_TRUE(ran_fused(output, GetParam(), "host"));
    auto sums = fused.thermo();
    EXPECT_LT(std::sqrt(sums.at("c_sums[1]") / sums.at("c_sums[2]")), 1e-6);
  }
}

TEST_P(ManyBody, GoPastTheEndOfTheEmbeddingTableAsStockDoes)
{
  const std::string script = crystal("fcc 2.3") + COPPER + "timestep 0.0001\n";
  expect_same_as_stock(material("", script), GetParam());
  Twins twins(GetParam());
  EXPECT_THAT(
      twins.stock.run(script + "run 1"),
      testing::Conditional(twins.stock->comm->me == 0, HasSubstr("exceeded rhomax"), testing::_));
  if (rank_count() == 1) {
    EXPECT_THAT(twins.fused.run(script + "run 1"), HasSubstr("exceeded rhomax"));
  }
}

// This file has A = 1597.311 for C-Si, and 1597.31114 for Si-C.
TEST_P(ManyBody, LeaveLopsidedFilesToStockCodeWhereItShows)
{
  const std::string script =
      crystal("diamond 4.5", 2, CUBE) + with_file("tersoff", "SiC_1989.tersoff", "Si C");
  if (GetParam().is_mixed()) return expect_same_as_stock(material("", script), GetParam());
  Twins twins(GetParam());
  EXPECT_THAT(twins.run(script + NVE + "run 5"), HasSubstr("the same atoms in another order"));
  twins.expect_same();
}

TEST_P(ManyBody, LeaveReadersOfDensitiesToStockCode)
{
  Twins twins(GetParam());
  const std::string output = twins.run(crystal("fcc 3.615") + COPPER + NVE + R"(
    group half id <= 250
    group rest subtract all half
    compute between half group/group rest
    thermo_style custom step temp pe pxx c_between
    run 5)");
  EXPECT_THAT(output, HasSubstr("because compute between reads its densities"));
  EXPECT_NEAR(twins.fused.thermo().at("c_between"), twins.stock.thermo().at("c_between"), 1e-8);
}

// The numbers of LAMMPS's examples/ELASTIC, and a lattice constant and a vacancy's energy.
TEST(Properties, AreStocksUnderDefaultSettings)
{
  const std::string relax = R"(
    variable perfect equal $(pe/atoms)
    print 'result $(lx/4:%.10g)'
    unfix relax
    group gone id 7
    delete_atoms group gone
    minimize 0 1e-8 1000 10000
    print 'result $(pe-atoms*v_perfect:%.10g)'
  )";
  const auto results = [](const std::string &output) {
    Values found;
    const std::regex line("\n(result|Elastic Constant \\w+ =) (\\S+)");
    for (std::sregex_iterator at(output.begin(), output.end(), line), end; at != end; ++at)
      found.push_back(std::stod(at->str(2)));
    return found;
  };
  const auto expect_same = [&](const std::string &script, std::size_t count, double error) {
    Simulation stock(Simulation::PLAIN), fused(Simulation::FUSED);
    const Values wanted = results(stock.run(script));
    const std::string output = fused.run(script);
    EXPECT_THAT(output, testing::ContainsRegex("pair: [a-z]+ ran 0 times in mixed and [1-9]"));
    ASSERT_EQ(wanted.size(), count);
    EXPECT_THAT(results(output), testing::Pointwise(testing::DoubleNear(error), wanted));
  };
  for (const auto &[lattice, style] : {std::pair("fcc 3.6", COPPER),
                                       {"diamond 5.4", SW},
                                       {"diamond 5.4", with_file("tersoff", "Si.tersoff", "Si")}})
    expect_same(fmt::format("units metal\nlattice {}\nregion box {}\ncreate_box 1 "
                            "box\ncreate_atoms 1 box\nmass 1 30\n",
                            lattice, CUBE) +
                    style + "fix relax all box/relax iso 0\nminimize 0 1e-8 1000 10000\n" + relax,
                2, 1e-6);

  // The example writes a restart file where it runs.
  const std::filesystem::path before = std::filesystem::current_path(),
                              folder = scratch_file("elastic");
  const std::string example = lammps_file("examples/ELASTIC");
  std::filesystem::copy(example.substr(1, example.size() - 2), folder);
  std::filesystem::current_path(folder);
  expect_same("include in.elastic", 21, 1e-3);
  std::filesystem::current_path(before);
}

FOR_MAIN_BACKENDS(Formulas);

std::string tabulated(const std::string &style)
{
  const std::string file = scratch_file("lj.table");
  if (!std::filesystem::exists(file))
    Simulation(Simulation::PLAIN)
        .run(liquid(2) +
             fmt::format("pair_write 1 1 400 r 0.6 2.5 {0} A\npair_write 2 2 300 rsq 0.5 1.9 {0} B",
                         file));
  return fmt::format("pair_style table {1}\npair_coeff * * {0} A\npair_coeff 2 2 {0} B\n", file,
                     style);
}

TEST_P(Formulas, AgreeWithStock)
{
  const std::string styles[] = {
      tabulated("linear 2000"),
      tabulated("spline 500"),
      "pair_style morse 2.5\npair_coeff * * 1 5 1.1\npair_coeff 1 2 0.7 4 1.2 2.0\n",
      "pair_style buck 2.5\npair_coeff * * 4e5 0.082 3.0\npair_coeff 1 2 3e5 0.08 2.0 2.0\n",
      "pair_style born 2.5\npair_coeff * * 2 0.09 1 3 0.5\npair_coeff 2 2 1 0.1 1.1 2 0.4 2.2\n",
      "pair_style yukawa 2.0 2.5\npair_coeff 1 1 60\npair_coeff 2 2 30 2.0\n",
      "pair_style soft 1.5\npair_coeff 1 1 20\npair_coeff 2 2 10 1.3\n",
      "pair_style lj/expand 2.2\npair_coeff 1 1 1 0.8 0.2\npair_coeff 2 2 0.5 1.1 -0.1\n",
      "pair_style zbl 1.4 2.0\npair_coeff 1 1 30 30\npair_coeff 2 2 14 14\n"};
  for (const std::string &style : styles) {
    SCOPED_TRACE(style);
    // On devices, where each variant has to be compiled, LAMMPS's references cover every formula.
    if (GetParam().device != "cpu" && &style > styles + 1) break;
    for (const std::string options : {"", "simd avx2", "simd scalar"})
      if (options.empty() || (GetParam().device == "cpu" && rank_count() == 1))
        expect_same_as_stock({"", chains("lj 0 0.3 0.6") + style + "pair_modify shift yes\n" + NVE,
                              "resident", "run 20"},
                             {GetParam().device, GetParam().precision, options, 1});
  }
}

TEST_P(Formulas, KeepStairsInDoubleAndLeaveBitmapsToStock)
{
  Twins stairs(GetParam()), bitmap(GetParam());
  EXPECT_TRUE(ran_fused(stairs.run(liquid(2) + tabulated("lookup 3000") + NVE + "run 20"),
                        in_double(GetParam()), "resident"));
  expect_same_trajectory(stairs.fused, stairs.stock, in_double(GetParam()));
  EXPECT_THAT(bitmap.run(liquid(2) + tabulated("bitmap 12") + NVE + "run 20"),
              HasSubstr("the stock pair style runs, because the steps of a bitmap"));
  expect_same_trajectory(bitmap.fused, bitmap.stock, in_double(GetParam()));
}

TEST_P(Formulas, StopAtAPairAheadOfItsTable)
{
  if (rank_count() > 1) GTEST_SKIP() << "the error aborts MPI";
  Twins twins(GetParam());
  const std::string script = liquid(2) + tabulated("linear 2000") + NVE +
      "velocity all scale 3000\ntimestep 0.001\nrun 50";
  twins.fused.run("fuse strict yes");
  for (Simulation *each : {&twins.stock, &twins.fused})
    EXPECT_THAT(each->error_of(script), HasSubstr("Pair distance < table inner cutoff"));
}

TEST_P(Formulas, LetSoftAtomsCoincide)
{
  expect_same_as_stock({"",
                        liquid(2) +
                            "create_atoms 2 single 1 1 1\ncreate_atoms 2 single 1 1 1\npair_style "
                            "soft 1.5\npair_coeff * * 10\npair_coeff 2 2 5\n" +
                            NVE,
                        "resident", "run 20"},
                       GetParam());
}

}    // namespace
