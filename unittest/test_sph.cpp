// The styles and the integrators of LAMMPS's SPH package.
#include "comparison.h"

#include "SPH/pair_sph_idealgas.h"
#include "atom.h"
#include "fmt/format.h"
#include "force.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

using testing::HasSubstr;
using testing::Not;

namespace {

// Disordered water at rest, in SI units, with a floor of type 2.
std::string water(int dimension, const std::string &boundary = "p p p")
{
  return fmt::format(R"(
    units si
    atom_style sph
    dimension {}
    boundary {}
    lattice {} 0.01 origin 0.5 0.5 {}
    region box block {}
    create_box 2 box
    create_atoms 1 box
    region floor block INF INF INF 3 INF INF
    set region floor type 2
    group floor type 2
    group liquid type 1
    mass 1 {}
    mass 2 $(1.2*{})
    displace_atoms all random 0.15 0.15 {} 3
    variable density atom 1000+30*sin(100*x)
    variable energy atom 1+0.5*cos(70*y)
    set group all sph/rho v_density sph/e v_energy
    neighbor 0.004 bin
    timestep 1e-4
  )",
                     dimension, boundary, dimension == 3 ? "sc" : "sq", dimension == 3 ? 0.5 : 0.0,
                     dimension == 3 ? "0 10 0 10 0 8" : "0 24 0 24 -0.5 0.5",
                     dimension == 3 ? 1e-3 : 0.1, dimension == 3 ? 1e-3 : 0.1,
                     dimension == 3 ? 0.15 : 0.0);
}

const std::string TAIT = R"(
  pair_style hybrid/overlay sph/rhosum 2 sph/taitwater
  pair_coeff 1 1 sph/rhosum 0.024
  pair_coeff 1 * sph/taitwater 1000 10 0.5 0.025
  pair_coeff 2 2 sph/taitwater 990 12 1.0 0.021
  fix move liquid sph
  fix stay floor sph/stationary
  fix weight liquid gravity 9.81 vector 0 -1 0
)";

const std::string MORRIS = R"(
  pair_style sph/taitwater/morris
  pair_coeff * * 1000 10 50 0.025
  fix move all sph
)";

FOR_MAIN_BACKENDS(Sph);

TEST_P(Sph, SummedAndIntegratedDensitiesAgreeWithStock)
{
  expect_same_fluid({"", water(3) + TAIT + "fix pace all dt/reset 3 NULL 1e-4 1e-5 units box\n",
                     "resident", "run 49", true, 100.0},
                    GetParam());
}

TEST_P(Sph, LaminarFlowAgreesWithStockIn2d)
{
  expect_same_fluid({"", water(2) + MORRIS, "resident", "run 49", true, 100.0}, GetParam());
}

TEST_P(Sph, ViscousForcesLeaveTheVirialWithNewtonOff)
{
  expect_same_fluid({"", "newton off\n" + water(2) + MORRIS, "resident", "run 24", true, 100.0},
                    GetParam());
}

// With one type, since stock reads a viscosity between two that it never sets.
TEST_P(Sph, GasWithConductionAgreesWithStock)
{
  expect_same_fluid({"", water(3) + R"(
    set group all type 1
    variable energy atom 0.2+0.1*cos(70*y)
    set group all sph/e v_energy
    pair_style hybrid/overlay sph/rhosum 1 sph/idealgas sph/heatconduction
    pair_coeff * * sph/rhosum 0.025
    pair_coeff * * sph/idealgas 0.75 0.025
    pair_coeff * * sph/heatconduction 0.01 0.022
    fix move all sph
  )",
                     "resident", "run 49", true, 100.0},
                    GetParam());
}

TEST_P(Sph, AgreesWithStockInHostMode)
{
  expect_same_fluid({"", water(3) + TAIT + UNKNOWN_FIX, "host", "run 24", true, 100.0}, GetParam());
}

TEST_P(Sph, AgreesWithStockBesideASyncedFix)
{
  expect_same_fluid({"", water(2) + MORRIS + "fix plane floor planeforce 0 1 0\n", "synced",
                     "run 24", true, 100.0},
                    GetParam());
}

TEST_P(Sph, AnEmptyTankHasSparseCells)
{
  const std::string script = water(2, "f f p") + MORRIS +
      "change_box all x final 0 2000 y final 0 2000\nfix tank all wall/reflect xlo EDGE ylo EDGE\n";
  Twins twins(GetParam());
  const std::string output = twins.run(script + "thermo_style custom step temp\nrun 40");
  EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output, HasSubstr("cells sparse"));
  twins.expect_same();
}

TEST_P(Sph, RunsThatStartInMotionAreStocks)
{
  const char *const STOCK_START = "set-up: stock code made the first forces";
  Twins twins(GetParam());
  EXPECT_THAT(twins.run(water(2) + MORRIS + "run 0"), Not(HasSubstr(STOCK_START)));
  const std::string output = twins.run("velocity all set 0.3 0.1 0 units box\nrun 30");
  EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output, HasSubstr(STOCK_START));
  twins.expect_same();
  EXPECT_TRUE(ran_fused(twins.run("run 10"), GetParam(), "resident"));
  twins.expect_same();
}

struct GasTables : LAMMPS_NS::PairSPHIdealGas {
  static constexpr auto VISCOSITY = &GasTables::viscosity;
};

TEST(SphExamples, GiveStocksResults)
{
  for (const char *name :
       {"cavity_flow/cavity_flow.lmp", "heatconduction/sph_heat_conduction_2d.lmp",
        "heatconduction/sph_heat_conduction_3d.lmp", "shock_tube/shock2d.lmp",
        "shock_tube/shock3d.lmp", "water_collapse/water_collapse.lmp"})
    for (const char *precision : {"double", "mixed"}) {
      SCOPED_TRACE(std::string(name) + " in " + precision);
      const std::filesystem::path path =
          std::filesystem::path(FUSE_LAMMPS_DIR) / "examples/PACKAGES/sph" / name;
      std::string script = contents_of(path);
      script = std::regex_replace(script.substr(0, script.find("\nrun")),
                                  std::regex("\n(dump|log)"), "\n#");
      script = std::regex_replace(script, std::regex("data.initial"),
                                  lammps_file("examples/PACKAGES/sph/water_collapse/data.initial"));
      // LAMMPS itself refuses the box of one.
      script = std::regex_replace(script, std::regex("0 10 0 0.1"), "0 10 -0.1 0.1");
      Twins twins(Backend{"cpu", precision, ""});
      twins.run(script);
      // Stock reads this cutoff and this viscosity, and never sets them.
      if (auto *laminar = twins.stock->force->pair_match("sph/taitwater/morris", 1))
        laminar->cutsq[2][3] = laminar->cutsq[3][2] = 0.0;
      if (auto *gas = dynamic_cast<LAMMPS_NS::PairSPHIdealGas *>(
              twins.stock->force->pair_match("sph/idealgas", 1)))
        (gas->*GasTables::VISCOSITY)[2][1] = (gas->*GasTables::VISCOSITY)[1][2];

      EXPECT_TRUE(ran_fused(twins.run("run 60"), twins.backend, "resident"));
      const double error = twins.backend.is_mixed() ? 1e-4 : 1e-10;
      const auto ours = twins.fused.thermo();
      for (const auto &[column, value] : twins.stock.thermo())
        EXPECT_NEAR(ours.at(column), value, error * std::abs(value)) << column;
      twins.run("compute fields all property/atom rho esph vx vy\nrun 0");
      const Values fields = twins.stock.per_atom("fields");
      EXPECT_LE(rms_difference(twins.fused.per_atom("fields"), fields), error * rms(fields));
    }
}

}    // namespace
