// The planner, the stages and the tuner's search, without LAMMPS.
#include "choices.h"
#include "cpu/host_executor.h"
#include "plan/kinetic_sums.h"
#include "plan/planner.h"

#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

using namespace fuse;

namespace {

#define SHARED inline
#define UNROLLED(n, count) for (int n = 0; n < (count); n++)
#include "formula/noise.h"

// Notes the sweeps, and answers each sum with its running number.
struct Recorder final : Executor {
  std::vector<Sweep> sweeps;
  std::vector<double> pending;
  int waits = 0, sums = 0;

  void run(const Sweep &sweep) override
  {
    sweeps.push_back(sweep);
    for (int n = 0; n < sweep.results(); n++) pending.push_back(sums++);
  }
  std::vector<double> collect() override
  {
    waits++;
    return std::exchange(pending, {});
  }
  bool runs_ahead() const override { return true; }
  void download_column(int, double *) override {}
};

const Stage KICK{StageKind::kick, 1, {0.1}}, DRIFT{StageKind::drift, 1, {0.1}},
    KINETIC{StageKind::kinetic, 1, {1.0}};

TEST(Planner, MergesAcrossStepsPastSumsThatNobodyNeedsYet)
{
  Recorder device;
  Planner planner(device, true);
  std::vector<double> delivered;
  for (int step = 0; step < 5; step++) {
    planner.add(KICK, "move");
    planner.add(DRIFT, "move");
    planner.end_for_forces();
    planner.add_forces({});
    planner.add(KICK, "move");
    planner.add(KINETIC, "heat", [&](const double *sums) { delivered.push_back(sums[0]); });
  }
  EXPECT_EQ(device.waits, 0);
  planner.wait();
  EXPECT_EQ(device.waits, 1);
  EXPECT_EQ(delivered, (std::vector<double>{0, 6, 12, 18, 24}));
  ASSERT_EQ(device.sweeps.size(), 6U);
  EXPECT_EQ(Planner::describe(planner.records()[1]),
            "forces, move: kick, heat: kinetic, move: kick drift; ends because the forces need all "
            "atoms in place (4x)");
  EXPECT_FALSE(device.sweeps[4].keeps_forces);
  EXPECT_TRUE(device.sweeps[5].keeps_forces);
}

TEST(Planner, EndsAPassOnlyForASumThatItHolds)
{
  Recorder device;
  Planner planner(device, true);
  planner.add(DRIFT, "move");
  planner.wait();
  EXPECT_TRUE(device.sweeps.empty());
  planner.add(KINETIC, "heat", [](const double *) {});
  planner.wait();
  ASSERT_EQ(device.sweeps.size(), 1U);
  EXPECT_EQ(device.sweeps[0].pass.stages.size(), 2U);
}

TEST(Planner, KeepsPassesWithinWhatAKernelTakes)
{
  Recorder device;
  Planner planner(device, true);
  for (int n = 0; n < 100; n++) planner.add(KICK, "a");
  for (int n = 0; n < 30; n++) planner.add({StageKind::remap, 1, std::vector<double>(12)}, "b");
  for (int n = 0; n < 30; n++) planner.add(KINETIC, "c", [](const double *) {});
  planner.end_for_host();
  std::size_t stages = 0;
  for (const Sweep &sweep : device.sweeps) {
    stages += sweep.pass.stages.size();
    EXPECT_LE(sweep.pass.stages.size(), std::size_t{Pass::MAX_STAGES});
    EXPECT_LE(sweep.pass.total([](const Stage &stage) { return stage.args.size(); }),
              std::size_t{Pass::MAX_ARGS});
    EXPECT_LE(sweep.pass.sums(), Pass::MAX_SUMS);
    EXPECT_TRUE(sweep.keeps_forces);
  }
  EXPECT_EQ(stages, 160U);
}

// Random atoms in the host's arrays, with every kind of column.
struct Atoms {
  static constexpr int COUNT = 301;
  std::vector<double> x, v, f;
  std::vector<int> mask;
  Columns columns;
  HostExecutor executor{
      [this] { return HostArrays{COUNT, x.data(), v.data(), f.data(), mask.data()}; },
      counting(0.5), columns, 2};

  static Columns::Source counting(double scale)
  {
    return [scale](int first, int count, double *out) {
      for (int n = 0; n < count; n++) out[n] = scale * (1 + (first + n) % 5);
    };
  }

  Atoms()
  {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> value(-1.0, 1.0);
    for (auto *array : {&x, &v, &f})
      for (int n = 0; n < 3 * COUNT; n++) array->push_back(value(random));
    for (int n = 0; n < COUNT; n++) mask.push_back(1 | static_cast<int>(random() % 16));
    columns.sources = {counting(1), counting(0.3), nullptr,      nullptr,
                       nullptr,     counting(1),   counting(-1), counting(2)};
    columns.images = 5;
  }
};

Stage random_stage(std::mt19937 &random)
{
  std::uniform_real_distribution<double> value(0.1, 0.6);
  Stage stage{static_cast<StageKind>(random() % std::size(STAGE_TABLE)), 1 << random() % 4,
              std::vector<double>(12)};
  for (double &arg : stage.args) arg = value(random);
  return stage;
}

TEST(Planner, RandomStagesGiveTheSameMergedAndOneByOne)
{
  for (unsigned seed = 0; seed < 200; seed++) {
    Atoms atoms[2];
    std::vector<double> sums[2];
    for (const bool merges : {false, true}) {
      std::mt19937 random(seed);
      Planner planner(atoms[merges].executor, merges);
      for (int n = 0; n < 12; n++) {
        const Stage stage = random_stage(random);
        const auto keep = [&all = sums[merges], count = stage.info().sums](const double *values) {
          all.insert(all.end(), values, values + count);
        };
        planner.add(stage, "any", random() % 2 ? Planner::Delivery(keep) : nullptr);
        if (random() % 8 == 0) planner.wait();
      }
      planner.end_for_host();
    }
    ASSERT_TRUE(std::isfinite(atoms[0].x[0] + atoms[0].v[0] + atoms[0].f[0])) << seed;
    ASSERT_EQ(atoms[0].x, atoms[1].x) << seed;
    ASSERT_EQ(atoms[0].v, atoms[1].v) << seed;
    ASSERT_EQ(atoms[0].f, atoms[1].f) << seed;
    ASSERT_EQ(sums[0], sums[1]) << seed;
  }
}

TEST(Planner, KineticTensorsThatAreKeptAreRight)
{
  int kept = 0;
  for (unsigned seed = 0; seed < 100; seed++) {
    std::mt19937 random(seed);
    Atoms atoms;
    Planner planner(atoms.executor, true);
    KineticSums known;
    const auto measure = [&](int groupbit) {
      KineticSums::Tensor tensor{};
      planner.add({StageKind::kinetic, groupbit, {1.0}}, "",
                  [&](const double *sums) { std::copy_n(sums, 6, tensor.begin()); });
      planner.wait();
      return tensor;
    };
    for (const int groupbit : {1, 2, 4}) known.store(groupbit, measure(groupbit));
    for (int n = 0; n < 2; n++) {
      Stage stage = random_stage(random);
      if (random() % 2) stage.kind = StageKind::scale_velocity;
      known.follow(stage);
      planner.add(stage, "");
    }
    for (const int groupbit : {1, 2, 4}) {
      if (!known.find(groupbit)) continue;
      kept++;
      for (int n = 0; n < 6; n++)
        EXPECT_NEAR((*known.find(groupbit))[n], measure(groupbit)[n], 1e-11) << seed;
    }
  }
  EXPECT_GT(kept, 50);
}

TEST(Noise, OfAPairIsRandom123sThreefryInEitherOrder)
{
  std::mt19937 random(10);
  for (int n = 0; n < 100; n++) {
    threefry2x32_ctr_t ids;
    threefry2x32_key_t key;
    for (auto &word : ids.v) word = random();
    for (auto &word : key.v) word = random();
    int two[2];
    pair_noise(key.v, ids.v[0], ids.v[1], two);
    std::ranges::sort(ids);
    const threefry2x32_ctr_t expected = threefry2x32_R(13, ids, key);
    EXPECT_EQ(static_cast<unsigned>(two[0]), expected.v[0] >> 1);
    EXPECT_EQ(static_cast<unsigned>(two[1]), expected.v[1]);
  }
}

TEST(Noise, IsRandom123sPhilox)
{
  std::mt19937 random(9);
  for (int n = 0; n < 100; n++) {
    philox4x32_ctr_t counter;
    philox4x32_key_t key;
    for (auto &word : counter.v) word = random();
    for (auto &word : key.v) word = random();
    const philox4x32_ctr_t expected = philox4x32(counter, key);
    philox(counter.v, key.v[0], key.v[1]);
    EXPECT_EQ(counter, expected);
  }
}

TEST(TunersWalk, FindsTheMinimumFromEveryStart)
{
  for (int best = 0; best < 6; best++)
    for (int start = 0; start < 6; start++) {
      const auto seconds = [=](int n) { return 1.0 + 0.1 * std::abs(n - best); };
      double least = seconds(start);
      EXPECT_EQ(walk_to_fastest(start, 6, least, seconds), best);
      EXPECT_EQ(least, 1.0);
    }
}

TEST(TunersWalk, StaysWithinNoiseAndStopsWhenTimeIsUp)
{
  double least = 1.0;
  EXPECT_EQ(walk_to_fastest(2, 6, least, [](int) { return 0.99; }), 2);
  EXPECT_EQ(walk_to_fastest(2, 6, least,
                            [](int n) { return n == 3 ? std::optional(0.5) : std::nullopt; }),
            3);
}

}    // namespace
