// The choice of a device, and the back ends that need a GPU, on the mocks in mocks/.
#include "molecules.h"

#include <gmock/gmock.h>

#include <dlfcn.h>

#include <cstdlib>

using testing::AllOf;
using testing::HasSubstr;

namespace {

const std::string MOVE = "fix move all nve\n";

class OnAMock : public testing::Test {
 protected:
  void SetUp() override
  {
    const char *words = getenv("FUSE_MOCK");
    if (!words) GTEST_SKIP() << "CTest runs this on a mock device";
    outer = words;
  }
  void TearDown() override
  {
    if (!IsSkipped()) mock(outer);
  }
  static void mock(const std::string &words) { setenv("FUSE_MOCK", words.c_str(), 1); }
  static std::string run_on_auto()
  {
    return Simulation(Simulation::FUSED).run("fuse tune off\n" + liquid() + MOVE + "run 3");
  }
  static void expect_passed_over(const std::string &reason)
  {
    const std::string output = run_on_auto();
    EXPECT_TRUE(ran_fused(output, {"cpu", "mixed", "", 1}, "resident"));
    EXPECT_THAT(output, AllOf(HasSubstr("held back: no GPU works"), HasSubstr(reason)));
  }
  // The cache has no word of a missing compiler.
  static void expect_passed_over_without_compiler(const std::string &backend)
  {
    const char *set = getenv("XDG_CACHE_HOME");
    const std::string cache = set ? set : "";
    setenv("XDG_CACHE_HOME", scratch_file("empty_cache").c_str(), 1);
    expect_passed_over(backend + ": a kernel failed to compile: ");
    setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  }

 private:
  std::string outer;
};

using MockOpenCL = OnAMock;
const Backend OPENCL{"opencl", "mixed", "", 1};

TEST_F(MockOpenCL, AutoTakesOnlyAGpuThatWorks)
{
  SKIP_IF_ABSENT(OPENCL);
  mock("gpu");
  EXPECT_TRUE(ran_fused(run_on_auto(), OPENCL, "resident"));
  mock("");
  expect_passed_over("Mock 0 is not a GPU");
  mock("gpu no_compiler");
  expect_passed_over_without_compiler("opencl");
}

TEST_F(MockOpenCL, ADeviceThatLacksSomethingIsNamed)
{
  SKIP_IF_ABSENT(OPENCL);
  for (const auto &[words, reason] :
       {std::pair{"gpu no_doubles", "Mock 0 has no double precision"},
        std::pair{"gpu no_atomics", "Mock 0 has no 64-bit atomics"}}) {
    mock(words);
    EXPECT_THAT(Simulation(Simulation::FUSED).error_of("fuse device opencl"),
                AllOf(HasSubstr(reason), HasSubstr("are: auto cpu (")));
    expect_passed_over(reason);
  }
}

using MockFailure = OnAMock;

TEST_F(MockFailure, InMidRunIsAnErrorAndLeavesWholeOutput)
{
  SKIP_IF_ABSENT(OPENCL);
  const std::string dump = scratch_file("broken.dump");
  const std::string script =
      OPENCL.command() + liquid() + MOVE + "dump all all custom 5 " + dump + " id x y z\n";
  Simulation(Simulation::FUSED).run(script + "run 100");
  const std::string whole = contents_of(dump);
  // Between them, these fall on steps, rebuilds and copies.
  for (int launch = 60; launch < 100; launch += 3) {
    Simulation fused(Simulation::FUSED);
    mock("breaks=" + std::to_string(launch));
    EXPECT_THAT(fused.error_of(script + "run 100"), HasSubstr("FUSE: ")) << launch;
    const std::string written = contents_of(dump);
    EXPECT_GT(written.size(), 0U);
    EXPECT_EQ(whole.find(written + "ITEM: TIMESTEP"), 0U) << launch;
    mock("");
    EXPECT_TRUE(ran_fused(fused.run("clear\n" + script + "run 2"), OPENCL, "resident"));
  }
}

using MockSubGroups = OnAMock;

TEST_F(MockSubGroups, AgreeWithStock)
{
  const Backend backend{"opencl", "mixed", "reduce shuffle lanes 32", 1};
  SKIP_IF_ABSENT(backend);
  expect_same_as_stock({"liquid", liquid(2) + MOVE, "resident", "run 10"}, backend);
}

using MockHip = OnAMock;
const Backend HIP{"hip", "mixed", "", 1};

TEST_F(MockHip, AgreesWithStockOnChargedChains)
{
  Case test{"chains", charged_chains() + ewald_forces() + MOVE, "resident", "run 10"};
  test.kernels = "pppm";
  expect_same_as_stock(test, {"hip", "mixed", "reduce shuffle lanes 4", 1});
  // The real hipRTC has seen VkFFT's kernels by now, and Debian's would not survive PoCL.
  EXPECT_THAT(Simulation(Simulation::FUSED).error_of("fuse device opencl"),
              testing::AnyOf("", HasSubstr("cannot use device opencl")));
}

TEST_F(MockHip, AnEngineOutlivesAnother)
{
  Twins twins(HIP);
  twins.run(liquid() + MOVE + "run 3");
  EXPECT_TRUE(ran_fused(run_on_auto(), HIP, "resident"));
  EXPECT_TRUE(ran_fused(twins.run("run 3"), HIP, "resident"));
  twins.expect_same();
}

// These load OpenCL drivers, and so have a process of their own.
using MockHipChoice = OnAMock;

TEST_F(MockHipChoice, AutoPassesOverWhatDoesNotWork)
{
  mock("warp=64 no_compiler");
  expect_passed_over_without_compiler("hip");
  mock("");
  expect_passed_over("hip: no HIP device was found");
}

TEST_F(MockHipChoice, DebiansHipIsNotStartedBesidePoCL)
{
  SKIP_IF_ABSENT(OPENCL);
  if (!dlopen("libclang-cpp.so.15", RTLD_LAZY | RTLD_NOLOAD) ||
      !dlopen("libhiprtc-builtins.so.5", RTLD_LAZY))
    GTEST_SKIP() << "these are not the HIP and the PoCL of Debian 12";
  expect_passed_over("set HWLOC_COMPONENTS=-opencl");
}

}    // namespace
