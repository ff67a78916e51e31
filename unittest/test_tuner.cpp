// The tuner. What it picks depends on the machine, so these tests ask only what must always hold.
#include "comparison.h"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <regex>

using testing::HasSubstr;
using testing::Not;

namespace {

// A gas with a few ions, so that the split and the cells are both worth a trial.
std::string ions()
{
  return liquid(2, "block 0 6 0 6 0 6", "atom_style charge") + R"(
    change_box all x scale 2.2 y scale 2.2 z scale 2.2 remap
    variable charge atom (id%16==0)-(id%16==1)
    set group all charge v_charge
    pair_style lj/cut/coul/cut 2.5 3.0
    pair_coeff * * 1.0 1.0
    fix move all nve
  )";
}

// The words of the summary's line, and what it says of their origin.
std::pair<std::string, std::string> tuned(const std::string &output)
{
  std::smatch found;
  std::regex_search(output, found, std::regex(R"(\n  tuned: (.*) \((\w+))"));
  return {found.str(1), found.str(2)};
}

// A cache that no other test has written to.
class OwnCache {
 public:
  explicit OwnCache(const std::string &name) : folder(scratch_file(name))
  {
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  }
  ~OwnCache()
  {
    before ? setenv("XDG_CACHE_HOME", before->c_str(), 1) : unsetenv("XDG_CACHE_HOME");
  }

  const std::string folder;

 private:
  const char *const inherited = std::getenv("XDG_CACHE_HOME");
  const std::optional<std::string> before =
      inherited ? std::optional<std::string>(inherited) : std::nullopt;
};

FOR_MAIN_BACKENDS(Tuner);

TEST_P(Tuner, ChangesNoPhysicsAndItsPickIsRememberedAndCanBePinned)
{
  const Backend &backend = GetParam();
  // Each pick costs a compilation, and none of this depends on the precision.
  if (backend.device != "cpu" && (!backend.is_mixed() || rank_count() > 1)) GTEST_SKIP();
  const OwnCache cache("picks_" + backend.name());
  const std::string script = ions() + "run 50";
  Twins twins(backend);
  twins.fused.run("fuse tune on");
  const std::string first = twins.run(script);
  ASSERT_TRUE(ran_fused(first, backend, "resident"));
  twins.expect_same();
  const auto [words, origin] = tuned(first);
  EXPECT_EQ(origin, "timed");
  EXPECT_THAT(words,
              testing::MatchesRegex(
                  backend.device == "cpu"
                      ? "split o(n|ff) cells [a-z]+"
                      : "split o(n|ff) lanes [0-9]+ block [0-9]+( reduce [a-z]+)? cells [a-z]+"));
  EXPECT_THAT(first, HasSubstr(", as tuned"));

  Simulation later(Simulation::FUSED), pinned(Simulation::FUSED);
  EXPECT_EQ(tuned(later.run(backend.command() + "fuse tune on\n" + script)),
            std::pair(words, std::string("remembered")));
  EXPECT_THAT(pinned.run(backend.command() + "fuse tune on " + words + "\n" + script),
              Not(HasSubstr("tuned")));
  EXPECT_EQ(pinned.per_atom("v"), later.per_atom("v"));
}

TEST_P(Tuner, LeavesShortRunsAloneAndSurvivesADamagedCache)
{
  if (GetParam().device != "cpu") GTEST_SKIP() << "this does not depend on the device";
  const OwnCache cache("damaged_" + GetParam().name());
  const auto origin_after = [](const char *run) {
    return tuned(Simulation(Simulation::FUSED)
                     .run(GetParam().command() + "fuse tune on\n" + ions() + run))
        .second;
  };
  EXPECT_EQ(origin_after("run 49"), "");
  EXPECT_EQ(origin_after("run 50"), "timed");
  EXPECT_EQ(origin_after("run 1"), "remembered");
  EXPECT_EQ(origin_after("fuse tune off\nrun 50"), "");
  for (const auto &entry : std::filesystem::directory_iterator(cache.folder + "/fuse"))
    std::ofstream(entry.path()) << "split on";
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(origin_after("run 50"), "timed");
}

TEST_P(Tuner, EveryBlockSizeAgreesWithStock)
{
  if (GetParam().device == "cpu" || !GetParam().is_mixed() || rank_count() > 1) GTEST_SKIP();
  for (const std::string block : {"64", "256"}) {
    Twins twins(GetParam());
    twins.fused.run("fuse lanes 4 block " + block);
    EXPECT_THAT(twins.run(liquid() + "fix move all nve\nrun 20"),
                HasSubstr(", block " + block + ","));
    twins.expect_same();
  }
}

}    // namespace
