// Bonded styles and constraints against stock.
#include "molecules.h"

#include "fmt/format.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <regex>

using testing::HasSubstr;
using testing::Not;

namespace {

const std::string NVE = "fix move all nve\n";

const std::string HARMONIC = R"(
  bond_style harmonic
  bond_coeff 1 200 0.97
  bond_coeff 2 150 1.02
  angle_style harmonic
  angle_coeff 1 30 105
  angle_coeff 2 20 120
  dihedral_style harmonic
  dihedral_coeff 1 1.5 1 3
  dihedral_coeff 2 2.5 -1 2
  improper_style harmonic
  improper_coeff 1 30 0
  improper_coeff 2 40 90
)";
const std::string HARMONIC_KERNELS = "bond_harmonic angle_harmonic torsion_wave torsion_harmonic";

const std::string HYBRID = R"(
  pair_style hybrid lj/cut 2.5
  pair_coeff * * lj/cut 1.0 0.9
  bond_style hybrid fene harmonic
  bond_coeff 1 fene 30 1.5 1 1
  bond_coeff 2 harmonic 150 1.0
  angle_style hybrid cosine charmm
  angle_coeff 1 cosine 3
  angle_coeff 2 charmm 20 115 10 1.6
  dihedral_style hybrid opls fourier
  dihedral_coeff 1 opls 1.1 -0.7 2.3 0.4
  dihedral_coeff 2 fourier 3 1.2 1 35 0.7 0 100 0.4 9 -70
  improper_style hybrid cvff zero
  improper_coeff 1 cvff 2.5 -1 5
  improper_coeff 2 zero
)";
const std::string HYBRID_KERNELS =
    "bond_fene bond_harmonic angle_cosine angle_charmm torsion_powers torsion_wave";

const std::string CHARMM = R"(
  special_bonds charmm
  pair_style lj/charmmfsw/coul/long 2.0 2.5 4.0
  pair_modify table 0
  pair_coeff 1 1 1.0 0.9 0.5 0.8
  pair_coeff 2 2 0.7 0.8 0.6 1.0
  kspace_style pppm 1e-3
  dihedral_style charmmfsw
  dihedral_coeff 1 1.5 3 40 0.5
  dihedral_coeff 2 2.5 0 180 1.0
)";

Case with_terms(const std::string &script, const std::string &kernels,
                const std::string &mode = "resident")
{
  return {"", script, mode, "run 40", true, 20.0, kernels};
}

FOR_MAIN_BACKENDS(Bonded);

TEST_P(Bonded, AgreeWithStock)
{
  expect_same_as_stock(with_terms(polymers() + HARMONIC + NVE, HARMONIC_KERNELS), GetParam());
  expect_same_as_stock(with_terms(polymers("newton off", "1 -1 0.5") + HARMONIC +
                                      "fix move all npt temp 1 1 0.5 tri 0 0 5\n",
                                  HARMONIC_KERNELS),
                       GetParam());
  expect_same_as_stock(
      with_terms(polymers() + HARMONIC + CHARMM + NVE, "pair_14 torsion_wave pppm"), GetParam());
}

TEST_P(Bonded, StayResidentUnderHybridStyles)
{
  const std::string parts =
      "compute bonds all bond\ncompute torsions all dihedral\ncompute pairs all pair lj/cut\n";
  expect_same_as_stock(with_terms(polymers() + HYBRID + NVE, HYBRID_KERNELS), GetParam());
  Twins twins(GetParam());
  twins.run(polymers() + HYBRID + parts + NVE +
            "thermo_style custom step temp pe pxx c_bonds[*] c_torsions[*] c_pairs\nrun 10");
  twins.expect_same();
}

TEST_P(Bonded, AgreeBesideFusedPairsInHostMode)
{
  for (const char *newton : {"newton on", "newton off"}) {
    expect_same_as_stock(with_terms(polymers(newton) + HYBRID + NVE + UNKNOWN_FIX, "", "host"),
                         GetParam());
    expect_same_as_stock(
        with_terms(polymers(newton) + HARMONIC + CHARMM + NVE + UNKNOWN_FIX, "", "host"),
        GetParam());
  }
}

TEST_P(Bonded, AgreeOnThreadsAndInstructionSets)
{
  for (const Backend &backend : all_backends())
    if (backend.device == "cpu" && backend.device == GetParam().device &&
        backend.precision == GetParam().precision) {
      SCOPED_TRACE(backend.name());
      expect_same_as_stock(with_terms(polymers() + HYBRID + CHARMM + NVE, "bond_fene pair_14 pppm"),
                           backend);
    }
  if (GetParam().device != "cpu") GTEST_SKIP() << "only the CPU has those";
}

// The pairs' ghosts end well before a dihedral does.
TEST_P(Bonded, GetGhostsPastThePairCutoff)
{
  const std::string forces = HARMONIC + "pair_coeff * * 1.0 0.9 1.0\ncomm_modify cutoff 2.8\n";
  expect_same_as_stock(with_terms(polymers() + forces + NVE, HARMONIC_KERNELS), GetParam());
}

TEST_P(Bonded, NeedNoPairStyle)
{
  for (const char *pairs :
       {"pair_style none\ncomm_modify cutoff 3\n", "pair_style zero 3\npair_coeff * *\n"})
    expect_same_as_stock(with_terms(polymers() + HARMONIC + pairs + NVE, HARMONIC_KERNELS),
                         GetParam());
}

TEST_P(Bonded, FollowChangesBetweenRuns)
{
  Twins twins(GetParam());
  twins.run(polymers() + HARMONIC + NVE + "run 10");
  for (const char *change :
       {"bond_coeff 1 100 1.1\nrun 10 pre no", "delete_bonds all angle 2\nrun 10",
        "delete_bonds all bond 2 remove special\ndihedral_style none\nangle_style "
        "none\nimproper_style none\nrun 10"}) {
    SCOPED_TRACE(change);
    const std::string output = twins.run(change);
    EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
    EXPECT_TRUE(ran_kernels(output, "bond_harmonic"));
    twins.expect_same();
  }
}

TEST_P(Bonded, LeaveWhatTheyLackToStockCode)
{
  const std::pair<std::string, std::string> cases[] = {
      {"bond_style hybrid harmonic morse\nbond_coeff 1 harmonic 200 1\nbond_coeff 2 morse 50 2 1\n",
       "bond style morse is stock code"},
      {"special_bonds charmm\npair_style lj/charmm/coul/charmm/implicit 2 2.5\npair_coeff * * 1 "
       "0.9\n"
       "dihedral_style charmm\ndihedral_coeff * 1 2 0 1\n",
       "has no formula for type 1"},
      {"compute about all centroid/stress/atom NULL virial\ncompute sum all reduce sum c_about[7]\n"
       "thermo_style custom step temp pe pxx c_sum\n",
       "needs the stock code of bonded styles"}};
  for (const auto &[forces, why] : cases) {
    Twins twins(GetParam());
    const std::string output = twins.run(polymers() + HARMONIC + forces + NVE + "run 10");
    EXPECT_THAT(output, HasSubstr(why));
    EXPECT_THAT(output, HasSubstr("mode=host"));
    twins.expect_same();
  }
}

TEST_P(Bonded, HandleStraightChainsAsStockDoes)
{
  for (const char *torsion :
       {"harmonic\ndihedral_coeff * 1.5 1 2", "multi/harmonic\ndihedral_coeff * 1 2 3 4 5"}) {
    Twins twins(GetParam());
    const std::string output = twins.run(polymers() + HARMONIC + R"(
      group rest molecule > 1
      delete_atoms group rest
      variable along atom id+3
      set group all x v_along y 5 z 5 image 0 0 0
      improper_style none
      angle_style none
      comm_modify cutoff 6
      dihedral_style )" + torsion + "\nrun 1");
    EXPECT_TRUE(ran_kernels(output, "torsion"));
    EXPECT_NEAR(twins.fused.thermo()["E_mol"], twins.stock.thermo()["E_mol"], 1e-10);
    EXPECT_LT(max_difference(twins.fused.per_atom("f"), twins.stock.per_atom("f")), 1e-3);
  }
}

std::vector<std::string> fene_warnings(const std::string &output)
{
  const std::regex warning("FENE bond too long: \\d+ \\d+ \\d+ \\d\\.\\d{3}");
  std::vector<std::string> found(std::sregex_token_iterator(output.begin(), output.end(), warning),
                                 {});
  std::sort(found.begin(), found.end());
  return found;
}

TEST_P(Bonded, ReportLongFeneBondsAsStockDoes)
{
  if (rank_count() > 1) GTEST_SKIP() << "a bad bond aborts MPI";
  const std::string script = polymers() +
      "bond_style fene\nbond_coeff * 30 1.5 1 1\nvelocity all scale 0.1\n"
      "group end id 1\nvelocity end set 0 0 ";
  for (const std::string &more : {NVE, NVE + UNKNOWN_FIX}) {
    Twins twins(GetParam());
    const std::string stretch = script + "27 units box\n" + more + "run 20";
    const std::vector<std::string> wanted = fene_warnings(twins.stock.run(stretch));
    ASSERT_THAT(wanted, Not(testing::IsEmpty()));
    const std::string output = twins.fused.run(stretch);
    EXPECT_EQ(static_cast<bool>(ran_kernels(output, "bond_fene")), more == NVE);
    EXPECT_EQ(fene_warnings(output), wanted);
    EXPECT_THAT(
        twins.fused.error_of("comm_modify cutoff 6\nvelocity end set 0 0 100 units box\nrun 20"),
        HasSubstr("Bad FENE bond"));
  }
}

TEST_P(Bonded, CostADeviceNoWaitOfTheirOwn)
{
  if (GetParam().device == "cpu" || rank_count() > 1) GTEST_SKIP() << "only for one device";
  Twins twins(GetParam());
  const std::string output = twins.run(polymers() + HARMONIC + NVE + R"(
    neighbor 0.02 bin
    comm_modify cutoff 4
    neigh_modify every 1 delay 0 check yes
    thermo_style custom step temp pe nbuild
    thermo 0
    run 60)");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  ASSERT_TRUE(ran_kernels(output, "bond_harmonic"));
  twins.expect_same();
  const double rebuilds = twins.fused.thermo().at("Nbuild");
  ASSERT_GE(rebuilds, 20);
  EXPECT_LE(device_waits_in(output), rebuilds + 14);
}

TEST_P(Bonded, ReportALostAtomAsStockDoes)
{
  if (rank_count() > 1) GTEST_SKIP() << "the error aborts MPI";
  Simulation fused(Simulation::FUSED);
  fused.run(GetParam().command() + polymers() + HARMONIC + NVE + R"(
    change_box all z delta -3 3 boundary p p f units box
    group end id 1
    fix pull end setforce 0 0 0
    velocity end set 0 0 -40 units box
    thermo_modify lost ignore
    comm_modify cutoff 8
    fuse strict yes
    run 0
  )");
  EXPECT_THAT(fused.error_of("run 100"), testing::ContainsRegex("atoms .* missing on proc"));
}

TEST_P(Bonded, StoreStockNames)
{
  const std::string restart = scratch_file("polymers.restart"),
                    data = scratch_file("polymers.data");
  for (const std::string &forces : {HARMONIC, HYBRID}) {
    const std::string named = std::regex_replace(
        forces, std::regex("\\b(harmonic|fene|cosine|charmm|opls|fourier|cvff|lj/cut)\\b"),
        "$1/fuse");
    Simulation fused(Simulation::PLAIN), stock(Simulation::PLAIN);
    const std::string output = fused.run(
        GetParam().command() + polymers() + "pair_style lj/cut/fuse 2.5\npair_coeff * * 1 0.9\n" +
        named + NVE + "run 5\nwrite_restart " + restart + "\nwrite_data " + data);
    EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
    EXPECT_THAT(contents_of(restart) + contents_of(data), Not(HasSubstr("/fuse")));
    if (forces == HYBRID) continue;    // stock stores no coefficients for those
    stock.run("read_restart " + restart + "\n" + NVE + "run 5");
    fused.run("run 5");
    EXPECT_LT(max_difference(fused.per_atom("v"), stock.per_atom("v")), 1e-4);
  }
}

FOR_MAIN_BACKENDS(Shake);

// Constraint forces depend on the velocities, so a new set-up cannot give them again.
void expect_same_constrained(const std::string &script, const Backend &backend,
                             const std::string &kernels, const std::string &mode = "resident")
{
  Twins twins(backend);
  const std::string output = twins.run(script + R"(
    compute stress all stress/atom NULL fix
    compute energy all pe/atom
    compute sums all reduce sumsq c_stress[1] c_energy
    thermo_style custom step temp pe pxx pxy vol c_sums[*]
    thermo 10
    run 20
  )");
  EXPECT_TRUE(ran_fused(output, backend, mode));
  EXPECT_TRUE(ran_kernels(output, kernels));
  // A constraint force is a difference of positions over the square of a step.
  expect_same_trajectory(twins.fused, twins.stock, backend, 100.0);
  const Values stress = twins.stock.per_atom("stress");
  EXPECT_LT(rms_difference(twins.fused.per_atom("stress"), stress),
            (backend.is_mixed() ? 1e-4 : 1e-9) * rms(stress));
}

TEST_P(Shake, HoldsEveryKindOfCluster)
{
  const bool mixed = GetParam().is_mixed();
  // In double, even a loose tolerance and too few rounds give stock's numbers.
  const std::string limits = mixed ? "1e-12 100" : "1e-4 3";
  expect_same_constrained(
      peptide() + "timestep 2\nfix rigid all shake " + limits +
          " 0 b 4 6 8 10 12 14 18 a 31\n"
          "fix move all npt temp 275 275 100 iso 1 1 1000\n",
      GetParam(), std::string("shake_2 shake_3 shake_4 ") + (mixed ? "settle" : "shake_triangle"));
}

TEST_P(Shake, SettlesTrianglesOfAnyShape)
{
  const std::string masses = "fix masses all property/atom rmass ghost yes\nvariable m atom "
                             "1+id%7\nset group all mass v_m\n";
  expect_same_constrained(water(Water::SPCE, 5, "", "1 -1 0.5") + masses + RIGID_WATER + NVE,
                          GetParam(), GetParam().is_mixed() ? "settle" : "shake_triangle");
}

TEST_P(Shake, KeepsItsPlaceAmongFixes)
{
  const std::string rigid =
      water(Water::SPCE, 5) + "fix before all addforce 0.3 0 0\n" + RIGID_WATER + NVE;
  expect_same_constrained(rigid + "fix after all viscous 0.01\n", GetParam(), "pppm");
  expect_same_constrained(rigid + "fix field all efield 0.1 0 0\n", GetParam(), "pppm", "synced");
  expect_same_constrained(rigid + UNKNOWN_FIX, GetParam(), "pppm", "host");
  expect_same_constrained(water(Water::SPCE, 5) + NVE +
                              "fix rigid all rattle 1e-12 100 0 b 1 a 1\n",
                          GetParam(), "pppm", "host");
}

TEST_P(Shake, PrintsItsStatistics)
{
  Twins twins(GetParam());
  const std::string output = twins.run(
      water(Water::SPCE, 5) + "fix rigid all shake 1e-12 100 7 b 1 a 1\n" + NVE + "run 20");
  EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
  EXPECT_THAT(output, testing::ContainsRegex("on step 14\nBond: +1 +1 "));
  expect_same_trajectory(twins.fused, twins.stock, GetParam(), 100.0);
}

}    // namespace
