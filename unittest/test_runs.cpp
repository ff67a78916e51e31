// What surrounds the steps: output, several runs, other commands, errors and stored files.
#include "comparison.h"

#include "atom.h"
#include "update.h"

#include <gmock/gmock.h>

#include <cmath>

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

const std::string MOVING = liquid(2) + "fix move all nve\n";

FOR_MAIN_BACKENDS(Runs);

TEST_P(Runs, FollowChangesBetweenRuns)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(MOVING + R"(
    thermo 4
    run 10
    pair_coeff 1 1 0.8 1.02 2.8
    timestep 0.003
    velocity all scale 1.0
    run 10 every 5 "mass 1 2.0"
    delete_atoms overlap 1.0 all all compress no
    change_box all x scale 1.02 remap
    run 10)"),
                        GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Runs, KeepTheListScheduleWithoutSetUp)
{
  Twins both(GetParam());
  both.run(MOVING +
           "neighbor 0.1 bin\nneigh_modify every 16 check no\nrun 7\nvelocity all scale 2.5");
  for (int n = 0; n < 4; n++)
    EXPECT_TRUE(ran_fused(both.run("run 11 pre no post no"), GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Runs, SwitchBetweenModes)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(MOVING + "run 10"), GetParam(), "resident"));
  const std::string held = both.run(UNKNOWN_FIX + "run 10");
  EXPECT_TRUE(ran_fused(held, GetParam(), "host"));
  EXPECT_THAT(held, HasSubstr("held back: fix unknown (external) is stock code"));
  EXPECT_TRUE(ran_fused(both.run("unfix unknown\nrun 10"), GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Runs, ServeComputesThatNeedGhostsAndLists)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(MOVING + R"(
    compute near all coord/atom cutoff 1.5
    compute sum all reduce sum c_near
    compute msd all msd
    group ones type 1
    group twos type 2
    compute between ones group/group twos
    thermo_style custom step temp pe fmax c_sum c_msd[4] c_between
    thermo 7
    run 42)"),
                        GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Runs, WriteStocksDumpsAndThermo)
{
  if (GetParam().is_mixed()) GTEST_SKIP() << "text is the same only in double";
  std::string dumps[2], thermo[2];
  for (const auto suffix : {Simulation::PLAIN, Simulation::FUSED}) {
    Simulation simulation(suffix);
    const std::string file = scratch_file("dump");
    const std::string output =
        simulation.run((suffix == Simulation::FUSED ? GetParam().command() : "") + MOVING +
                       "dump all all custom 9 " + file + R"( id x y z ix iy iz vx fx
      dump_modify all sort id format float %.7f
      thermo_modify format float %.7f
      thermo 5
      run 40
      undump all)");
    if (suffix == Simulation::FUSED) {
      EXPECT_TRUE(ran_fused(output, GetParam(), "resident"));
    }
    dumps[suffix] = contents_of(file);
    const std::size_t table = output.find("Step");
    thermo[suffix] = output.substr(table, output.find("Loop time") - table);
  }
  EXPECT_EQ(dumps[0], dumps[1]);
  EXPECT_EQ(thermo[0], thermo[1]);
}

TEST_P(Runs, RepeatBitForBit)
{
  Values results[2];
  for (Values &x : results) {
    Backend backend = GetParam();
    backend.threads = backend.device == "cpu" ? 3 : 1;
    Simulation fused(Simulation::FUSED, backend.threads);
    EXPECT_TRUE(ran_fused(fused.run(backend.command() + MOVING + "run 60"), backend, "resident"));
    x = fused.per_atom("x");
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST_P(Runs, ConserveEnergyAsStockDoes)
{
  double drift[2] = {};
  for (const auto suffix : {Simulation::PLAIN, Simulation::FUSED}) {
    Simulation simulation(suffix);
    simulation.run((suffix == Simulation::FUSED ? GetParam().command() : "") +
                   liquid(1, "block 0 5 0 5 0 5") +
                   "pair_modify shift yes\nfix move all nve\nthermo_style custom etotal\nrun 200");
    const double start = simulation.thermo().at("TotEng");
    Values changes;
    for (int n = 0; n < 20; n++) {
      const std::string output = simulation.run("run 50 pre no post no");
      ASSERT_TRUE(suffix == Simulation::PLAIN || ran_fused(output, GetParam(), "resident"));
      changes.push_back(simulation.thermo().at("TotEng") - start);
    }
    drift[suffix] = rms(changes);
  }
  EXPECT_LT(drift[1], 2.0 * drift[0]);
}

TEST_P(Runs, MinimizeInDouble)
{
  Twins both(GetParam());
  EXPECT_TRUE(
      ran_fused(both.run(liquid(2) + "minimize 0 0 15 100"), in_double(GetParam()), "host"));
  expect_same_trajectory(both.fused, both.stock, in_double(GetParam()));
}

TEST_P(Runs, TakeDifferencesInDouble)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(
      both.run(liquid(1, "block 0 2 0 2 0 3", "atom_modify map array") +
               "pair_modify shift yes\nfix move all nve\nfix slope all numdiff 2 1e-5\nrun 2"),
      GetParam(), "host"));
  both.fused.run("variable off atom abs(f_slope[1]-fx)\ncompute off all reduce max "
                 "v_off\nthermo_style custom pe c_off\nrun 2");
  // Float would leave errors of about 1 in differences this fine.
  EXPECT_LT(both.fused.thermo().at("c_off"), 1e-3);
}

TEST_P(Runs, FollowAdaptedCoefficientsAndSwappedTypes)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(liquid(2) + R"(
    pair_coeff * 2 0.6 0.9 2.5
    variable depth equal ramp(1.0,0.5)
    fix soften all adapt 3 pair lj/cut epsilon 1 1 v_depth
    fix swap all atom/swap 5 4 77 3.0 types 1 2
    fix move all nve
    run 20)"),
                        GetParam(), "host"));
  both.expect_same();
  EXPECT_EQ(both.fused.per_atom("type"), both.stock.per_atom("type"));
}

TEST_P(Runs, PushApartOverlappingAtoms)
{
  Twins both(GetParam());
  both.run(liquid() + R"(
    create_atoms 1 single 1.0 1.0 1.0 units box
    create_atoms 1 single 1.0 1.0 1.0002 units box
    fix move all nve/limit 0.0001
    run 3)");
  both.expect_same();
  EXPECT_THAT(both.run("unfix move\n" + UNKNOWN_FIX + "run 1"),
              HasSubstr("ran 0 times in mixed and 2 in double"));
  both.expect_same();
  // Once they are apart, the steps are in the script's precision again.
  EXPECT_TRUE(ran_fused(both.fused.run("unfix unknown\nfix move all nve/limit 0.03\nrun 60"),
                        GetParam(), "resident"));
}

TEST_P(Runs, ReportLostAtomsAsStockDoes)
{
  Twins both(GetParam());
  const std::string script =
      liquid(1, "block 0 6 0 6 0 6", "boundary p p f") + "fix move all nve\nthermo 50\nrun 50";
  const std::string expected = both.stock.error_of(script);
  EXPECT_THAT(expected, HasSubstr("Lost atoms"));
  EXPECT_EQ(both.fused.error_of(script), expected);
  // The arrays are those of the step that failed, and the instance can go on.
  EXPECT_LT(rms_difference(both.fused.per_atom("x"), both.stock.per_atom("x")), 1e-3);
  EXPECT_TRUE(
      ran_fused(both.fused.run("thermo_modify lost ignore\nrun 5"), GetParam(), "resident"));
}

TEST_P(Runs, ReportCoordinatesThatAreNotNumbers)
{
  if (rank_count() > 1) GTEST_SKIP() << "LAMMPS raises this error on one rank only";
  Simulation fused(Simulation::FUSED);
  fused.run(GetParam().command() + MOVING + "fuse strict yes\nneigh_modify every 5 check no");
  fused->atom->v[3][1] = NAN;
  EXPECT_THAT(fused.error_of("thermo_style custom step\nrun 20"),
              HasSubstr("Non-numeric atom coords"));
}

TEST_P(Runs, TakeNoAtomsAndOneAtom)
{
  Twins both(GetParam());
  const std::string empty =
      "region box block 0 9 0 9 0 9\ncreate_box 1 box\nmass 1 1\npair_style lj/cut 2.5\n"
      "pair_coeff * * 1 1\nfix move all nve\nneigh_modify every 2 check no\n";
  EXPECT_TRUE(ran_fused(both.run(empty + "run 5"), GetParam(), "resident"));
  EXPECT_TRUE(
      ran_fused(both.run("create_atoms 1 single 8.9 1 1\nvelocity all set 30 0 -20\nrun 40"),
                GetParam(), "resident"));
  EXPECT_LT(max_difference(both.fused.per_atom("x"), both.stock.per_atom("x")), 1e-12);
  EXPECT_EQ(both.fused.per_atom("image"), (Values{1, 0, -1}));
}

TEST_P(Runs, GrowTheirListsAsAGasIsCompressed)
{
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run(liquid(1, "block 0 6 0 6 0 6", "boundary s s s") + R"(
    change_box all x scale 2.5 y scale 2.5 z scale 2.5 remap
    pair_coeff * * 1.0 0.3 2.5
    variable in_x atom -3*(x-5)
    variable in_y atom -3*(y-5)
    variable in_z atom -3*(z-5)
    velocity all set v_in_x v_in_y v_in_z units box
    fix move all nve
    run 44)"),
                        GetParam(), "resident"));
  both.expect_same();
}

TEST_P(Runs, StopOnACompleteStepWhenTimeIsUp)
{
  Simulation fused(Simulation::FUSED), stock(Simulation::PLAIN);
  const std::string output = fused.run(GetParam().command() + MOVING +
                                       "run 1\ntimer timeout 2 every 7\nrun 100000000 post no");
  ASSERT_TRUE(ran_fused(output, GetParam(), "resident"));
  const auto steps = fused->update->ntimestep;
  ASSERT_LT(steps, 100000000);
  EXPECT_EQ((steps - 1) % 7, 0);
  // Half a step out, the forces would not be those of the positions.
  stock.run(MOVING);
  stock.set_positions(fused.per_atom("x"));
  stock.run("run 0");
  EXPECT_LT(rms_difference(fused.per_atom("f"), stock.per_atom("f")),
            1e-5 * rms(stock.per_atom("f")));
}

TEST_P(Runs, LeaveToStockWhatTheyCannotDo)
{
  for (const char *script :
       {"run_style respa 2 2 inner 1 1.2 1.6 outer 2\nfix move all nve",
        "atom_modify first ones\nneigh_modify include ones\nfix move ones nve"}) {
    Twins both(GetParam());
    const std::string output = both.run(liquid(2) + "group ones type 1\n" + script + "\nrun 10");
    EXPECT_THAT(output, ContainsRegex("mode=host.*held back: the stock pair style runs, because"));
    expect_same_trajectory(both.fused, both.stock, in_double(GetParam()));
  }
}

TEST_P(Runs, UseDoubleWhereFloatCannotHoldTheLengths)
{
  Twins both(GetParam());
  const std::string output =
      both.run(liquid(2) + "pair_coeff 2 2 1.0 0.001 2.5\nfix move all nve\nrun 10");
  EXPECT_TRUE(ran_fused(output, in_double(GetParam()), "resident"));
  expect_same_trajectory(both.fused, both.stock, in_double(GetParam()));
}

TEST_P(Runs, StoreFilesThatStockReads)
{
  const std::string restart = scratch_file("restart"), data = scratch_file("data");
  for (const char *style : {"lj/cut/fuse 2.5", "hybrid lj/cut/fuse 2.5"}) {
    const bool hybrid = style[0] == 'h';
    Simulation named(Simulation::PLAIN), stock(Simulation::PLAIN);
    named.run(GetParam().command() + liquid() + "pair_style " + style + "\npair_coeff * * " +
              (hybrid ? "lj/cut/fuse" : "") + " 0.9 1.0\nfix move all nve/fuse\nrestart 10 " +
              restart + "*");
    EXPECT_TRUE(ran_fused(named.run("run 10\nwrite_data " + data), GetParam(), "resident"));
    EXPECT_THAT(contents_of(restart + "10"), Not(HasSubstr("/fuse")));
    EXPECT_THAT(contents_of(data), Not(HasSubstr("/fuse")));
    if (!hybrid) {
      EXPECT_THAT(contents_of(data), HasSubstr("\nPair Coeffs # lj/cut\n\n1 0.9 1\n"));
    }

    const std::string output =
        stock.run("read_restart " + restart + "10\n" +
                  (hybrid ? "pair_coeff * * lj/cut 0.9 1.0\n" : "") + "fix move all nve\nrun 10");
    EXPECT_THAT(output, Not(HasSubstr("FUSE")));
    named.run("restart 0\nrun 10");
    expect_same_trajectory(named, stock, GetParam());
  }
}

TEST_P(Runs, ContinueFromStocksRestart)
{
  const std::string restart = scratch_file("stock.restart");
  Simulation(Simulation::PLAIN).run(MOVING + "run 10\nwrite_restart " + restart);
  Twins both(GetParam());
  EXPECT_TRUE(ran_fused(both.run("read_restart " + restart + "\nfix move all nve\nrun 20"),
                        GetParam(), "resident"));
  both.expect_same();
}

}    // namespace
