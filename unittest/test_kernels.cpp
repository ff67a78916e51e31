// The device layer without LAMMPS: the auxiliary macros, the kernel cache, the tuner and NVRTC.
#include "gpu/device.h"
#include "gpu/kernel_cache.h"
#include "gpu/lane_tuner.h"

#ifdef FUSE_HAVE_NVRTC
#include "gpu/backends/nvrtc_compile.h"
#endif

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <regex>
#include <thread>

using namespace fuse;
using namespace fuse::gpu;

namespace {

// A pair loop whose terms are small whole numbers, so that every sum is exact in any order.
const char *const MACRO_KERNEL = R"(
#include "gpu/kernels/aux_macros.h"
KERNEL sum_entries(const Sizes sizes, const PairArgs args, GLOBAL const int4 *lists,
                   GLOBAL const int *lengths, GLOBAL double *answers, GLOBAL double *partial_sums)
{
  declare_scratch(scratch);
  const BlockSums block_sums = {partial_sums, BLOCK_COUNT};
  atom_info(sizes, i, lane, present);
  nbor_info(sizes, lists, lengths, i, lane, present, group, count, step);
  PairSums sums;
  clear_sums(&sums);
  for (int n = 0; n < count; n++, group += step) {
    const int4 four = *group;
    const pair_real delta[3] = {(pair_real) four.x, (pair_real) four.y, (pair_real) four.z};
    add_pair(&sums, 2, (pair_real) four.w, delta);
    sums.coulomb += four.x;
  }
  double force[3];
  store_answers_q(sizes, args, sums, i, lane, present, true, force, answers, block_sums, scratch);
}
)";

std::string macro_source(const Variant &variant)
{
  return variant_header(variant) + expand_includes(MACRO_KERNEL);
}

void expect_exact_sums(Device &device, const Variant &variant)
{
  const Sizes sizes{150, 150, 160, 40, 0, -1};
  std::mt19937 random(5);
  std::vector<int> lists(std::size_t{4} * sizes.groups * sizes.stride), lengths(sizes.stride);
  for (int &entry : lists) entry = static_cast<int>(random() % 9) - 4;
  for (int &length : lengths) length = static_cast<int>(random() % (sizes.groups + 1));

  std::vector<double> expected(std::size_t{ANSWER_ROWS} * sizes.stride);
  std::array<double, SUMS> totals{};
  for (int i = 0; i < sizes.natoms; i++)
    for (int g = 0; g < lengths[i]; g++) {
      const int at =
          4 * ((i / FUSE_INTERLEAVE * sizes.groups + g) * FUSE_INTERLEAVE + i % FUSE_INTERLEAVE);
      const int *four = &lists[at];
      for (int k = 0; k < 3; k++) expected[k * sizes.stride + i] += 2 * four[k];
      expected[ROW_ENERGY * sizes.stride + i] += 0.5 * (four[3] + four[0]);
      totals[SUM_ENERGY] += 0.5 * four[3];
      totals[SUM_COULOMB] += 0.5 * four[0];
      for (int n = 0; n < 6; n++) {
        const int virial = four[FUSE_VIRIAL_A(n)] * four[FUSE_VIRIAL_B(n)];
        expected[(ROW_VIRIAL + n) * sizes.stride + i] += virial;
        totals[SUM_VIRIAL + n] += virial;
      }
    }

  const std::size_t blocks = blocks_for(static_cast<std::size_t>(sizes.natoms) * variant.lanes);
  std::vector<double> answers(expected.size()), sums(SUMS * blocks);
  Array on_lists(device), on_lengths(device), on_answers(device), on_sums(device);
  on_lists.write(lists);
  on_lengths.write(lengths);
  on_answers.write(answers);
  on_sums.write(sums);
  const auto program = cached_program(device.runtime(), macro_source(variant));
  program->kernel("sum_entries")
      ->launch(blocks, FUSE_BLOCK,
               {sizes, PairArgs{1, 1, 1, 1, {}, {}, 0, 1, 0, 0, 0}, *on_lists, *on_lengths,
                *on_answers, *on_sums});
  on_answers.read(answers.data(), sizeof(double) * answers.size());
  on_sums.read(sums.data(), sizeof(double) * sums.size());

  if (variant.tally != Tally::PerAtom)
    std::fill(&expected[std::size_t{FORCE_ROWS} * sizes.stride], &*expected.end(), 0.0);
  if (variant.tally == Tally::None) totals = {};
  EXPECT_EQ(answers, expected);
  for (std::size_t n = 0; n < SUMS; n++)
    EXPECT_EQ(std::accumulate(&sums[n * blocks], &sums[n * blocks] + blocks, 0.0), totals[n]) << n;
}

class Macros : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Macros, ReduceAndStoreExactly)
{
  const auto &[backend, reduce] = GetParam();
  std::unique_ptr<Runtime> runtime;
  try {
    runtime = open_runtime(backend, {});
  } catch (const std::runtime_error &absent) {
    GTEST_SKIP() << absent.what();
  }
  Device device(std::move(runtime));
  Variant variant;
  if (reduce == "shuffle") variant.shuffles = device.info().shuffles;
  if (reduce == "shuffle" && variant.shuffles == Shuffles::None)
    GTEST_SKIP() << "the device has no shuffles";
  for (int n = 0; n < 9; n++) {
    variant.lanes = 1 << n % 6;
    variant.precision = n % 2 ? Precision::Mixed : Precision::Double;
    variant.tally = n < 7 ? Tally::PerAtom : n == 7 ? Tally::Global : Tally::None;
    SCOPED_TRACE(variant_header(variant));
    expect_exact_sums(device, variant);
  }
}

INSTANTIATE_TEST_SUITE_P(, Macros,
                         testing::Combine(testing::Values("opencl", "cuda"),
                                          testing::Values("shared", "shuffle")),
                         [](const auto &test) {
                           return std::get<0>(test.param) + "_" + std::get<1>(test.param);
                         });

// Counts compilations, and records what it is asked to load.
struct CountingRuntime final : Runtime {
  DeviceInfo facts;
  int compilations = 0;
  std::string loaded;

  const DeviceInfo &info() const override { return facts; }
  std::unique_ptr<Buffer> allocate(std::size_t) override { return nullptr; }
  std::unique_ptr<Mailbox> mailbox() override { return nullptr; }
  std::string compile(const std::string &source) override
  {
    compilations++;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return "binary\nof " + source + " for " + facts.identity;
  }
  std::unique_ptr<Program> load(const std::string &binary) override
  {
    struct Empty final : Program {
      std::unique_ptr<Kernel> kernel(const std::string &) override { return nullptr; }
    };
    loaded = binary;
    return std::make_unique<Empty>();
  }
  void finish() override {}
  std::unique_ptr<Transform> transform(const int *, int, std::size_t, bool) override
  {
    return nullptr;
  }
  void fork() override {}
  void leave_side() noexcept override {}
  void join() override {}
};

TEST(KernelCache, CompilesOnlyWhatItHasNotKept)
{
  std::string folder = testing::TempDir() + "/fuse-cache-XXXXXX";
  const char *outer = getenv("XDG_CACHE_HOME");
  const std::string before = outer ? outer : "";
  setenv("XDG_CACHE_HOME", mkdtemp(folder.data()), 1);
  CountingRuntime runtime;
  const auto compilations_for = [&](const std::string &source) {
    runtime.compilations = 0;
    cached_program(runtime, source);
    EXPECT_EQ(runtime.loaded, "binary\nof " + source + " for " + runtime.facts.identity);
    return runtime.compilations;
  };
  EXPECT_EQ(compilations_for("a"), 1);
  EXPECT_EQ(compilations_for("a"), 0);
  EXPECT_EQ(compilations_for("b"), 1);
  runtime.facts.identity = "another driver";
  EXPECT_EQ(compilations_for("a"), 1);

  for (const auto &entry : std::filesystem::directory_iterator(folder + "/fuse"))
    if (entry.file_size()) std::filesystem::resize_file(entry, entry.file_size() - 1);
  EXPECT_EQ(compilations_for("a"), 1);
  EXPECT_EQ(compilations_for("a"), 0);

  // Threads stand for ranks that start together.
  std::array<CountingRuntime, 4> ranks;
  std::vector<std::thread> threads;
  threads.reserve(ranks.size());
  for (CountingRuntime &rank : ranks) threads.emplace_back([&rank] { cached_program(rank, "c"); });
  for (std::thread &thread : threads) thread.join();
  int compilations = 0;
  for (const CountingRuntime &rank : ranks) compilations += rank.compilations;
  EXPECT_EQ(compilations, 1);

  // A file where the folder should be stands for a cache that cannot be written.
  std::filesystem::remove_all(folder);
  std::ofstream(folder) << "in the way";
  EXPECT_EQ(compilations_for("a"), 1);
  std::filesystem::remove(folder);
  setenv("XDG_CACHE_HOME", before.c_str(), 1);
}

TEST(DeviceMemory, SaysHowMuchWasNeeded)
{
  std::unique_ptr<Runtime> runtime;
  try {
    runtime = open_runtime("opencl", {0, false});
  } catch (const std::runtime_error &why) {
    GTEST_SKIP() << why.what();
  }
  Device device(std::move(runtime));
  EXPECT_THAT([&] { Array(device).reserve(std::size_t{32} << 40); },
              testing::ThrowsMessage<std::runtime_error>(
                  testing::HasSubstr("34603008 MiB more are needed")));
}

TEST(LaneTuner, FindsTheMinimumFromEveryGuess)
{
  for (int best = 1; best <= MAX_LANES; best *= 2)
    for (int guess = 1; guess <= MAX_LANES; guess *= 2)
      EXPECT_EQ(
          tune_lanes(guess, [=](int lanes) { return std::abs(std::log2(1.0 * lanes / best)); }),
          best);
}

TEST(Nvrtc, CompilesEveryKernelWithoutSpills)
{
#ifndef FUSE_HAVE_NVRTC
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#else
  // Passes of four stages, which between them have every stage, with and without its sums.
  const auto stages_of = [](int n) {
    std::vector<std::pair<StageKind, bool>> stages;
    for (int k = 4 * n - 4; k < 4 * n && n > 0; k++)
      stages.emplace_back(static_cast<StageKind>(k % std::size(STAGE_TABLE)),
                          k < static_cast<int>(std::size(STAGE_TABLE)));
    return stages;
  };
  // The two lists of formula/potentials.h, with a side left out.
  using Sides = std::vector<std::tuple<std::string, int, bool>>;
  const Sides vdw{{"lj_cut", 0, true},
                  {"lj_charmm", 2, false},
                  {"lj_charmmfsw", 4, false},
                  {"lj_class2", 0, false},
                  {"buck", 0, true},
                  {"lj_cut", 0, false},
                  {"", 0, true}};
  const Sides alone{{"born", 0, false},  {"lj_expand", 0, true}, {"morse", 0, false},
                    {"soft", 0, true},   {"yukawa", 1, false},   {"zbl", 1, true},
                    {"table", 0, false}, {"table", 0, true},     {"eam", 5, false},
                    {"eam", 5, true},    {"eam", 5, false},      {"eam", 5, true}};
  const Sides stars{{"sw", 0, true}, {"tersoff", 0, true}};
  const Sides coulomb{{"", 0, true},          {"coul_cut", 0, false},   {"coul_debye", 1, true},
                      {"coul_long", 1, true}, {"coul_charmm", 2, true}, {"coul_dsf", 3, true}};
  int files = 0;
  for (const auto &[path, text] : embedded_files()) {
    if (std::filesystem::path(path).extension() != ".cl") continue;
    files++;
    // The periods are such that twelve variants meet each value of a switch, and most pairs.
    const std::string file = std::filesystem::path(path).filename();
    const bool of_terms = file == "terms.cl", has_stages = file == "pair.cl" || file == "pass.cl";
    const int variants = of_terms ? static_cast<int>(std::size(TERM_TABLE))
        : file == "pair.cl"       ? 24
        : has_stages || file == "mesh.cl" || file == "stars.cl" ? 12
                                                                : 4;
    for (int n = 0; n < variants; n++) {
      Variant variant{file,
                      n % 2 && !of_terms ? Precision::Mixed : Precision::Double,
                      n / 2 % 2 ? Shuffles::Cuda : Shuffles::None,
                      n % 5 >= 2,
                      n % 7 % 3 != 1,
                      {vdw[n % vdw.size()], coulomb[n / 2 % coulomb.size()]},
                      1 << n / 2 % 6,
                      static_cast<Tally>(n % 5 % 4),
                      stages_of(n),
                      n % 8 > 2,
                      n % 3 > 0,
                      n % 4 > 1,
                      static_cast<TermKind>(n),
                      2 + n / 2 % 6};
      if (n >= 12 && !of_terms) variant.sides = {alone[n - 12], coulomb[0]};
      variant.densities = n >= 22;
      if (variant.densities) variant.tally = n % 2 ? Tally::None : Tally::Global;
      if (file == "stars.cl") variant.sides[VDW] = stars[n / 2 % 2];
      if (file.rfind("star", 0) == 0) variant.lanes = 1;
      SCOPED_TRACE(path + "\n" + variant_header(variant));
      std::string log;
      EXPECT_FALSE(nvrtc_compile(kernel_source(variant), 90, log).empty());
      EXPECT_THAT(log, testing::HasSubstr(" 0 bytes spill stores"));
      // A division takes one word of stack; more means that an array has left the registers.
      EXPECT_FALSE(std::regex_search(log, std::regex("[1-9]\\d* bytes spill|\\d\\d bytes stack")))
          << log;
      if (getenv("FUSE_SHOW_REGISTERS"))
        std::cout << path << '\n' << variant_header(variant) << log;
      if (n == 3) { EXPECT_FALSE(nvrtc_compile(macro_source(variant), 90, log).empty()); }
    }
  }
  EXPECT_GE(files, 4);
#endif
}

}    // namespace

int main(int argc, char **argv)
{
  testing::InitGoogleTest(&argc, argv);
  // CTest shows status 77 as a skip.
  return RUN_ALL_TESTS() ? 1 : testing::UnitTest::GetInstance()->successful_test_count() ? 0 : 77;
}
