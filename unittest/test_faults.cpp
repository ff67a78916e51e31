// Scripts and machines that go wrong. Each ends as stock does, or in an error.
#include "materials.h"
#include "molecules.h"

#include "atom.h"
#include "fmt/format.h"

#include <gmock/gmock.h>

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

using testing::HasSubstr;

namespace {

const std::string NVE = "fix move all nve\n";
#ifdef __SANITIZE_ADDRESS__
constexpr bool HAS_OWN_ALLOCATOR = true;
#else
constexpr bool HAS_OWN_ALLOCATOR = false;
#endif

// After any fault, the instance can start over.
void expect_recovery(Simulation &fused, const Backend &backend)
{
  EXPECT_TRUE(ran_fused(fused.run("clear\n" + backend.command() + liquid() + NVE + "run 2"),
                        backend, "resident"));
}

FOR_MAIN_BACKENDS(Faults);

TEST_P(Faults, AtomsInOnePlaceGiveNoNumber)
{
  for (const char *schedule : {"check yes", "every 2 check no"}) {
    Simulation fused(Simulation::FUSED);
    const std::string why = fused.error_of(GetParam().command() + liquid() + NVE + R"(
      create_atoms 1 single 1 1 1 units box
      create_atoms 1 single 1 1 1 units box
      fuse strict yes
      neigh_modify )" + schedule + "\nrun 6");
    if (why.empty()) {
      EXPECT_FALSE(std::isfinite(fused.thermo().at("TotEng")));
    } else {
      EXPECT_THAT(why, HasSubstr("Non-numeric"));
    }
    expect_recovery(fused, GetParam());
  }
}

TEST_P(Faults, AnExplosionIsAnError)
{
  for (const std::string &script :
       {liquid() + NVE + "timestep 0.2\n",
        liquid() + NVE + "timestep 0.2\nneigh_modify every 20 check no\n",
        liquid() + "fix move all npt temp 1 1 1 iso 1 1 1\ntimestep 0.2\n",
        water(Water::SPCE) + NVE + "timestep 20\n",
        crystal("fcc 3.615") + with_file("eam", "Cu_u3.eam", "") + NVE + "timestep 50\n",
        crystal("diamond 5.43") + with_file("tersoff", "Si.tersoff", "Si") + NVE +
            "timestep 50\n"}) {
    Simulation fused(Simulation::FUSED);
    ASSERT_THAT(fused.run(GetParam().command() + script + "thermo 10\nrun 0"),
                HasSubstr("mode=resident\n  pair: "));
    EXPECT_THAT(fused.error_of("run 100"),
                testing::ContainsRegex("Lost atoms|Non-numeric|missing|Out of range|too large|"
                                       "Too many neighbor bins"))
        << script;
    expect_recovery(fused, GetParam());
  }
}

TEST_P(Faults, AThousandTypesAgreeWithStock)
{
  expect_same_as_stock({"types", liquid(1000) + NVE, "resident", "run 5"}, GetParam());
}

TEST_P(Faults, AHugeCutoffAgreesWithStock)
{
  const std::string small = "block 0 3 0 3 0 3";
  for (const auto &[script, mode] :
       {std::pair{liquid(1, small) + "pair_coeff * * 1 1 13\nneigh_modify one 20000 page 200000\n",
                  "host"},
        std::pair{liquid(1, small, "boundary s s s") + "pair_coeff * * 1 1 1e6\nneighbor 0.4 nsq\n",
                  "resident"}}) {
    Twins both(GetParam());
    EXPECT_THAT(both.run(script + NVE + "run 5"),
                HasSubstr(fmt::format("mode={}\n  pair: lj_cut ran", mode)));
    both.expect_same();
  }
}

TEST_P(Faults, ACollapsingBoxAgreesWithStockOrIsAnError)
{
  const std::string soft = liquid(1, "block 0 4 0 4 0 4") + R"(
    pair_style soft 1.2
    pair_coeff * * 2
    neigh_modify one 20000 page 200000
  )";
  Twins both(GetParam());
  EXPECT_THAT(both.run(soft + NVE + "fix press all deform 1 x scale 0.1 z scale 0.3\nrun 40"),
              testing::ContainsRegex("pair: soft ran.*the box is thinner"));
  both.expect_same();

  const std::string crushed = liquid() + "fix move all npt temp 1 1 1 iso 1e30 1e30 1\nrun 20";
  Twins failing(GetParam());
  ASSERT_NE(failing.stock.error_of(crushed), "");
  EXPECT_THAT(failing.fused.error_of(crushed), HasSubstr("ERROR"));
  expect_recovery(failing.fused, GetParam());
}

struct Holdings {
  double bytes, files;
  static Holdings now()
  {
    const struct mallinfo2 heap = mallinfo2();
    const std::filesystem::directory_iterator files("/proc/self/fd");
    return {static_cast<double>(heap.uordblks + heap.hblkhd),
            static_cast<double>(std::distance(begin(files), end(files)))};
  }
};

// What `count` more repetitions hold on to, once caches and buffers have grown.
Holdings growth(Simulation &simulation, const std::string &script, int count)
{
  FILE *const screen = std::exchange(simulation->screen, fopen("/dev/null", "w"));
  const auto after = [&](int times) {
    for (int n = 0; n < times; n++) simulation.run(script);
    return Holdings::now();
  };
  const Holdings before = after(count / 10), later = after(count);
  fclose(std::exchange(simulation->screen, screen));
  return {later.bytes - before.bytes, later.files - before.files};
}

FOR_MAIN_BACKENDS(Leaks);

TEST_P(Leaks, AThousandRunsHoldOnToNothing)
{
  Simulation fused(Simulation::FUSED);
  // At rest, so that no list has a reason to grow.
  const std::string script = GetParam().command() + liquid(2, "block 0 4 0 4 0 4") +
      "fix move all nvt temp 1 1 1\ntimestep 1e-9\nrun 1";
  ASSERT_TRUE(ran_fused(fused.run(script), GetParam(), "resident"));
  const Holdings grown = growth(fused, "run 1 post no", 1000);
  // The smallest block on the heap has 32 bytes.
  EXPECT_LT(grown.bytes, 1000 * 32);
  EXPECT_EQ(grown.files, 0);
}

TEST_P(Leaks, AHundredClearsHoldOnToNothing)
{
  const std::string script =
      "clear\n" + GetParam().command() + liquid(1, "block 0 4 0 4 0 4") + NVE + "run 1 post no";
  Simulation fused(Simulation::FUSED);
  ASSERT_TRUE(ran_fused(fused.run(script), GetParam(), "resident"));
  const Holdings grown = growth(fused, script, 100);
  // A device's driver keeps a little for each context. One array of these atoms has 6 kB.
  EXPECT_LT(grown.bytes, GetParam().device == "cpu" ? 100 * 32 : 100 * 6000);
  EXPECT_EQ(grown.files, 0);
}

TEST(OutOfMemory, IsAnErrorWhereverItStrikes)
{
  if (HAS_OWN_ALLOCATOR) GTEST_SKIP() << "AddressSanitizer reserves terabytes of addresses";
  if (!getenv("MALLOC_ARENA_MAX")) GTEST_SKIP() << "CTest runs this with a heap that has no slack";
  rlimit free{};
  getrlimit(RLIMIT_AS, &free);
  for (const int threads : {1, 2}) {
    const Backend backend{"cpu", "mixed", "", threads};
    // OpenMP itself aborts if it cannot start its threads.
    ASSERT_TRUE(ran_fused(
        Simulation(Simulation::FUSED, threads).run(backend.command() + liquid() + NVE + "run 1"),
        backend, "resident"));
    int failures = 0;
    std::string why = "not run";
    for (rlim_t room = 1 << 18; !why.empty(); room += room / 5) {
      Simulation fused(Simulation::FUSED, threads);
      // LAMMPS does not survive a failure to grow its own arrays, so a first run grows them.
      fused.run(backend.command() + liquid(1, "block 0 18 0 18 0 18") + NVE + R"(
        pair_style zero 3.5
        pair_coeff * *
        neigh_modify exclude type 1 1
        run 0
        neigh_modify exclude none
        pair_style lj/cut 2.5
        pair_coeff * * 1 1)");
      rlim_t pages = 0;
      std::ifstream("/proc/self/statm") >> pages;
      const rlimit tight{pages * getpagesize() + room, free.rlim_max};
      setrlimit(RLIMIT_AS, &tight);
      why = fused.error_of("run 6");
      setrlimit(RLIMIT_AS, &free);
      ASSERT_THAT(why, testing::ContainsRegex("^$|FUSE: out of memory"));
      failures += !why.empty();
      expect_recovery(fused, {"cpu", "mixed", "", 1});
    }
    EXPECT_GT(failures, 3);
  }
}

}    // namespace
