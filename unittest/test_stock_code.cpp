// Stock output, commands and fixes around fused steps.
#include "comparison.h"

#include "library.h"
#include "update.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <sstream>

using testing::HasSubstr;

namespace {

const std::string THERMOSTATTED = liquid(2) + "fix move all nvt temp 1.5 1.5 0.2\n";

Values numbers_in(const std::string &text)
{
  Values numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    char *end = nullptr;
    const double value = std::strtod(word.c_str(), &end);
    if (!*end) numbers.push_back(value);
  }
  return numbers;
}

// Runs a script whose FILE stands for an output file, and compares the numbers in that file.
std::string expect_same_file(const Backend &backend, const std::string &script,
                             const std::string &mode)
{
  Values numbers[2];
  std::string output;
  for (const auto suffix : {Simulation::PLAIN, Simulation::FUSED}) {
    std::string named = script;
    const std::string file = scratch_file(suffix == Simulation::PLAIN ? "stock" : "fused");
    for (std::size_t at; (at = named.find("FILE")) != std::string::npos;)
      named.replace(at, 4, file);
    output = Simulation(suffix).run((suffix == Simulation::FUSED ? backend.command() : "") + named);
    numbers[suffix] = numbers_in(contents_of(file));
  }
  EXPECT_TRUE(mode.empty() || ran_fused(output, backend, mode)) << output;
  EXPECT_GT(numbers[0].size(), 3U);
  // Files have six digits. In mixed precision an atom can also change bins.
  EXPECT_LE(rms_difference(numbers[1], numbers[0]),
            (backend.is_mixed() ? 1e-3 : 1e-6) * rms(numbers[0]))
      << script;
  return output;
}

FOR_MAIN_BACKENDS(StockCode);

TEST_P(StockCode, ReadersOfAtomsKeepARunResident)
{
  for (const char *reader :
       {"compute it all msd com yes\nfix out all ave/time 2 3 10 c_it[*] file FILE",
        "pair_coeff * * 1 0.95 2.5\ncompute it all rdf 20\nfix out all ave/time 5 2 10 c_it[*] "
        "mode vector file FILE",
        "compute it all chunk/atom bin/1d x lower 0.25 units reduced\nfix out all ave/chunk 2 3 10 "
        "it vx fy temp file FILE",
        "compute it all centro/atom fcc\nfix mean all ave/atom 2 3 10 c_it vz\ndump out all custom "
        "10 FILE id f_mean[*]\ndump_modify out sort id",
        "compute e all pe/atom\ncompute s all stress/atom thermo_temp\ncompute it all reduce max "
        "c_e c_s[4]\nfix out all ave/time 3 2 6 c_it[*] file FILE",
        "fix out all ave/histo 2 3 10 -3 3 8 vx mode vector file FILE",
        "variable far equal xcm(all,x)+vcm(all,y)\nfix out all print 7 '${far} $(fmax) "
        "$(bound(all,xmax))' file FILE screen no",
        "fix mean all ave/grid 2 3 10 3 2 4 vx fy density/mass\ndump out all grid 10 FILE "
        "f_mean:grid:data[*]",
        "fix old all store/state 5 xu vx\ndump out all custom 10 FILE id f_old[*]\ndump_modify out "
        "sort id"})
    expect_same_file(GetParam(),
                     liquid(2) + "fix move all npt temp 1.5 1.5 0.2 iso 1 1 1\n" + reader +
                         "\nrun 30",
                     "resident");
}

// LAMMPS's arrays are poisoned, so a reader that got its values there would write NaN.
TEST_P(StockCode, ReadersOfSumsCostNoCopy)
{
  const std::string output = expect_same_file(GetParam(), THERMOSTATTED + R"in(
    group odd id 1:2000:2
    compute motion odd ke
    compute heat odd temp
    variable mix equal 2e-1*c_motion+sqrt(temp)+f_move
    fix mean all ave/time 2 3 6 c_thermo_press[4] c_heat[2] v_mix
    fix series all vector 3 c_thermo_pe
    fix out all print 6 "${mix} $(f_mean[1]:%.8g) $(f_mean[2]+f_mean[3]) $(etotal)" file FILE
    thermo 5
    run 30)in",
                                              "resident");
  if (rank_count() == 1) {
    EXPECT_THAT(output, HasSubstr("copies: atoms went to LAMMPS's arrays on 1 of 30 steps"));
  }
}

TEST_P(StockCode, HaltStopsOnItsStep)
{
  Twins both(GetParam());
  both.run(
      THERMOSTATTED +
      "variable late equal step+temp*0\nfix stop all halt 4 v_late > 17 error continue\nrun 100");
  EXPECT_EQ(both.fused->update->ntimestep, 20);
  EXPECT_TRUE(ran_fused(both.run("unfix stop\nrun 5"), GetParam(), "resident"));
  both.expect_same();
}

TEST_P(StockCode, InstanceGoesOnAfterAnErrorInMidRun)
{
  Twins both(GetParam());
  const std::string script = THERMOSTATTED +
      "variable late equal step\nfix stop all halt 4 v_late > 17 error hard\nrun 100";
  EXPECT_EQ(both.fused.error_of(script), both.stock.error_of(script));
  both.expect_same();
  EXPECT_TRUE(ran_fused(both.run("unfix stop\nrun 5"), GetParam(), "resident"));
  both.expect_same();
}

TEST_P(StockCode, RampsSpanRunsWithStartAndStop)
{
  Twins both(GetParam());
  both.run(liquid(2) +
           "fix move all npt temp 1 2 0.2 x 1 4 1\nfix pull all deform 2 z scale 1.05\nrun 10 "
           "start 0 stop 40");
  EXPECT_TRUE(ran_fused(both.run("run 30 start 0 stop 40 pre no every 10 'velocity all scale 1.4'"),
                        GetParam(), "resident"));
  both.expect_same();
}

TEST_P(StockCode, AtomsComeAndGo)
{
  for (const char *fix : {"deposit 5 2 4 31 region gap near 1.2 vz -1 -0.5", "evaporate 4 3 box 33",
                          "gcmc 4 8 4 2 35 1.5 1.0 0.3", "gcmc 8 2 1 2 37 1.5 1.0 0.3 full_energy",
                          "widom 4 5 2 39 1.5"}) {
    SCOPED_TRACE(fix);
    Twins both(GetParam());
    EXPECT_TRUE(ran_fused(both.run(liquid(2, "block 0 4 0 4 0 4", "atom_modify map array") + R"(
      change_box all z delta 0 3
      region gap block 0 4 0 4 5 6
      group ones type 1
      fix move all nvt temp 1.5 1.5 0.2
      compute_modify move_temp dynamic/dof yes
      compute_modify thermo_temp dynamic/dof yes
      fix it all )" + fix + "\nrun 20"),
                          GetParam(), strchr("de", fix[0]) ? "synced" : "host"));
    both.expect_same();
  }
}

TEST_P(StockCode, AtomsCanBeDepositedOnOthersAndIntoAnEmptyBox)
{
  Twins both(GetParam());
  // All land within a thousandth of a diameter, where float would overflow.
  EXPECT_TRUE(ran_fused(both.run(R"(
    region box block 0 12 0 12 0 12
    region spot block 3 3.001 3 3.001 3 3.001
    create_box 1 box
    mass 1 1
    pair_style lj/cut 2.5
    pair_coeff 1 1 1 1
    fix move all nve/limit 0.02
    compute_modify thermo_temp dynamic/dof yes
    fix it all deposit 2 1 3 31 region spot
    run 30)"),
                        GetParam(), "synced"));
  EXPECT_EQ(lammps_get_natoms(both.fused.get()), 2);
  both.expect_same();
}

TEST_P(StockCode, BathCountsItsAtomsAnew)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(liquid(2) + R"(
    fix move all nve
    fix bath all langevin 1 1 0.5 3 zero yes
    fix it all evaporate 4 100 box 33
    compute_modify thermo_temp dynamic/dof yes
    variable net equal fcm(all,x)+vcm(all,x)*mass(all)/0.5
    thermo_style custom step atoms v_net
    velocity all set 0 0 0
    timestep 1e-9
    run 10)"),
                        GetParam(), "synced"));
  // The noise on each atom is about 50,000, and no friction has built up.
  EXPECT_NEAR(both.fused.thermo()["v_net"], 0.0, 1e-2);
}

TEST_P(StockCode, MoleculesAreDeletedInHostMode)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(chains("fene") + R"(
    bond_style harmonic
    bond_coeff * 30 1.1
    fix move all nve
    compute_modify thermo_temp dynamic/dof yes
    fix it all evaporate 4 3 box 33 molecule yes
    run 12)"),
                        GetParam(), "host"));
  both.expect_same();
}

TEST_P(StockCode, DynamicalMatrixIsInDouble)
{
  const std::string script = liquid(1, "block 0 3 0 3 0 3", "atom_modify map array") +
      "pair_modify shift yes\ngroup few id 1:4\nminimize 0 0 2 10\ndynamical_matrix few regular "
      "1e-6 file FILE";
  // Float would leave errors of about a tenth in differences this fine.
  EXPECT_TRUE(ran_fused(expect_same_file(GetParam(), script, ""), in_double(GetParam()), "host"));
}

TEST_P(StockCode, RerunGivesTheEnergiesOfStoredFrames)
{
  const std::string frames = scratch_file("frames");
  Simulation(Simulation::PLAIN)
      .run(THERMOSTATTED + "dump all all custom 10 " + frames + " id x y z vx vy vz\nrun 30");
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(liquid(2) + "thermo 10\nrerun " + frames + " dump x y z vx vy vz"),
                        in_double(GetParam()), "host"));
  expect_same_trajectory(both.fused, both.stock, in_double(GetParam()));
}

TEST_P(StockCode, CallersOfTheLibraryChangeAtomsBetweenSteps)
{
  Twins both(GetParam());
  both.run(liquid(2, "block 0 6 0 6 0 6", "atom_modify map array") +
           "fix move all nvt temp 1.5 1.5 0.2\nrun 4");
  for (int round = 0; round < 3; round++) {
    for (Simulation *simulation : {&both.stock, &both.fused})
      for (const char *name : {"x", "v", "f"}) {
        Values values(3 * static_cast<std::size_t>(lammps_get_natoms(simulation->get())));
        lammps_gather_atoms(simulation->get(), name, 1, 3, values.data());
        for (std::size_t n = 0; n < values.size(); n++)
          values[n] += 0.01 * std::sin(static_cast<double>(n));
        lammps_scatter_atoms(simulation->get(), name, 1, 3, values.data());
      }
    EXPECT_TRUE(ran_fused(both.run("run 5 pre no post no"), GetParam(), "resident"));
  }
  both.expect_same();
}

TEST(FixFuse, LeavesAFewAtomsOnTheHostToStockCodeInALongRun)
{
  const Backend backend{"cpu", "double", "tune on", 1};
  const std::string left = "fix move (nvt) is stock code, which is quicker for so few atoms";
  const std::string few = liquid(1, "block 0 3 0 3 0 3") + UNKNOWN_FIX +
      "timestep 0.0002\nfix move all nvt temp 1.5 1.5 0.2\n";
  Twins both(backend);
  EXPECT_THAT(both.run(few + "run 10"), testing::Not(HasSubstr(left)));
  const std::string output = both.run("run 1000");
  EXPECT_TRUE(ran_fused(output, backend, "host"));
  EXPECT_THAT(output, HasSubstr(left));
  both.expect_same();

  EXPECT_THAT(both.fused.run("fix bath all langevin 1 1 1 7\nrun 1000"), HasSubstr("pass: bath: "));
  EXPECT_THAT(both.fused.run("fuse tune off\nrun 1000"), testing::Not(HasSubstr(left)));
}

}    // namespace
