// A program of its own, so that the other tests start where HIP is missing.
#include "kernel_variants.h"

#include "gpu/backends/hiprtc_compile.h"
#include "gpu/device.h"

#include <gmock/gmock.h>

#include <algorithm>

using namespace fuse::gpu;
using testing::Each;

namespace {

// The number that each kernel of an AMD code object has for a key of its MessagePack notes.
std::vector<int> noted(const std::string &binary, const std::string &key)
{
  std::vector<int> values;
  for (auto at = binary.find(key); at != std::string::npos; at = binary.find(key, at + 1)) {
    const auto byte = [&](int n) {
      return static_cast<unsigned char>(binary.at(at + key.size() + n));
    };
    values.push_back(byte(0) == 0xcc       ? byte(1)
                         : byte(0) == 0xcd ? 256 * byte(1) + byte(2)
                                           : byte(0));
  }
  return values;
}

void expect_compiles(const Variant &variant, const std::string &architecture, int warp)
{
  const std::string title = variant.file + '\n' + variant_header(variant);
  SCOPED_TRACE(title);
  const std::string binary =
      hiprtc_compile(warp_header(warp) + kernel_source(variant), hiprtc_options(architecture));
  const auto expect_all = [&](const std::string &key, int value) {
    EXPECT_THAT(noted(binary, key), testing::AllOf(testing::Not(testing::IsEmpty()), Each(value)))
        << key;
  };
  expect_all(".wavefront_size", warp);
  expect_all(".vgpr_spill_count", 0);
  expect_all(".private_segment_fixed_size", 0);
  if (getenv("FUSE_SHOW_REGISTERS"))
    std::cout << title << "registers: " << testing::PrintToString(noted(binary, ".vgpr_count"))
              << '\n';
}

TEST(Hiprtc, CompilesEveryKernelWithoutSpills)
{
  const std::vector<Variant> variants = compiled_variants(Shuffles::Hip);
  EXPECT_GT(variants.size(), 100U);
  for (const Variant &variant : variants) expect_compiles(variant, "gfx90a:sramecc+:xnack-", 64);
}

TEST(Hiprtc, CompilesForWavefrontsOf32Lanes)
{
  const std::vector<Variant> variants = compiled_variants(Shuffles::Hip);
  const auto found = std::ranges::find_if(variants, [](const Variant &variant) {
    return variant.file == "pair.cl" && variant.shuffles == Shuffles::Hip &&
        variant.tally != fuse::Tally::None;
  });
  ASSERT_NE(found, variants.end());
  expect_compiles(*found, "gfx1030", 32);
}

TEST(Hiprtc, PassesOnWhatTheCompilerSays)
{
  EXPECT_THAT([] { hiprtc_compile("no kernel", hiprtc_options("gfx90a")); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("no kernel")));
}

}    // namespace
