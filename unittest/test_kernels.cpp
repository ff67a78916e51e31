// The device layer without LAMMPS: the auxiliary macros and NVRTC.
#include "kernel_variants.h"

#include "gpu/device.h"

#ifdef FUSE_HAVE_NVRTC
#include "gpu/backends/nvrtc_compile.h"
#endif

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <regex>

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
  const auto program = build_program(device.runtime(), macro_source(variant), variant);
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
  if (reduce == "shuffle" && variant.shuffles == Shuffles::None) {
    ASSERT_FALSE(getenv("FUSE_TEST_NEEDS_SHUFFLES"));
    GTEST_SKIP() << "the device has no shuffles";
  }
  // Whoever knows the device says which shuffles and which warp to expect.
  if (const char *wanted = getenv("FUSE_TEST_SHUFFLES")) {
    ASSERT_EQ(std::to_string(static_cast<int>(variant.shuffles)) + "," +
                  std::to_string(device.info().warp),
              wanted);
  }
  for (int n = 0; n < 9; n++) {
    variant.lanes = 1 << n % 6;
    variant.precision = n % 2 ? Precision::Mixed : Precision::Double;
    variant.tally = n < 7 ? Tally::PerAtom : n == 7 ? Tally::Global : Tally::None;
    SCOPED_TRACE(variant_header(variant));
    expect_exact_sums(device, variant);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Macros,
    testing::Combine(testing::ValuesIn(std::vector<std::string>(std::begin(BACKENDS),
                                                                std::end(BACKENDS))),
                     testing::Values("shared", "shuffle")),
    [](const auto &test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); });

class OnOpenCL : public testing::Test {
 protected:
  void SetUp() override
  {
    try {
      runtime = open_runtime("opencl", {});
    } catch (const std::runtime_error &why) {
      GTEST_SKIP() << why.what();
    }
  }
  std::unique_ptr<Runtime> runtime;
};
using DeviceMemory = OnOpenCL;
using Optimiser = OnOpenCL;

TEST_F(DeviceMemory, SaysHowMuchWasNeeded)
{
  Device device(std::move(runtime));
  EXPECT_THAT([&] { Array(device).reserve(std::size_t{32} << 40); },
              testing::ThrowsMessage<std::runtime_error>(
                  testing::HasSubstr("34603008 MiB more are needed")));
}

// PoCL's optimiser aborts on some shapes of barriers, and other tests may run with it switched off.
void expect_to_compile(Runtime &runtime, const std::vector<Variant> &variants)
{
  for (const Variant &variant : variants)
    EXPECT_FALSE(runtime.compile(warp_header(1) + kernel_source(variant)).empty()) << variant.file;
}

TEST_F(Optimiser, TakesEachFile)
{
  std::vector<Variant> variants = compiled_variants(Shuffles::None);
  variants.erase(std::ranges::unique(variants, {}, &Variant::file).begin(), variants.end());
  ASSERT_GT(variants.size(), 10U);
  expect_to_compile(*runtime, variants);
}

TEST_F(Optimiser, TakesEveryVariant)
{
  expect_to_compile(*runtime, compiled_variants(Shuffles::None));
}

TEST(Nvrtc, CompilesEveryKernelWithoutSpills)
{
#ifndef FUSE_HAVE_NVRTC
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#else
  const std::vector<Variant> variants = compiled_variants(Shuffles::Cuda);
  EXPECT_GT(variants.size(), 100U);
  const auto compiles = [](const std::string &source, std::string &log) {
    return !nvrtc_compile(warp_header(32) + source, nvrtc_options(90), log).empty();
  };
  std::string log;
  EXPECT_TRUE(compiles(macro_source(variants.at(3)), log));
  for (const Variant &variant : variants) {
    const std::string title = variant.file + '\n' + variant_header(variant);
    SCOPED_TRACE(title);
    EXPECT_TRUE(compiles(kernel_source(variant), log));
    EXPECT_THAT(log, testing::HasSubstr(" 0 bytes spill stores"));
    // A division takes one word of stack; more means that an array has left the registers.
    EXPECT_FALSE(std::regex_search(log, std::regex("[1-9]\\d* bytes spill|\\d\\d bytes stack")))
        << log;
    if (getenv("FUSE_SHOW_REGISTERS")) std::cout << title << log;
  }
#endif
}

}    // namespace

int main(int argc, char **argv)
{
  testing::InitGoogleTest(&argc, argv);
  // CTest shows status 77 as a skip.
  return RUN_ALL_TESTS() ? 1 : testing::UnitTest::GetInstance()->successful_test_count() ? 0 : 77;
}
