// Puts LAMMPS's own pair-style tester, which is linked in unchanged, under the suffix.
#include "lammps.h"
#include "test_main.h"

#include <gmock/gmock.h>

#include <cstdlib>

using LAMMPS_NS::LAMMPS;

// From the tester.
LAMMPS *init_lammps(LAMMPS::argv &args, const TestConfig &cfg, bool newton);
void run_lammps(LAMMPS *lmp);
void cleanup_lammps(LAMMPS *&lmp, const TestConfig &cfg);

namespace {

bool is_mixed()
{
  const char *options = getenv("FUSE_OPTIONS");
  return options && std::string(options).find("mixed") != std::string::npos;
}

class UnderTheSuffix : public testing::Environment {
  void SetUp() override
  {
    test_config.pre_commands.emplace_back("suffix fuse");
    // The second factor is LAMMPS's own for the GPU package in mixed precision.
    test_config.epsilon *= is_mixed() ? 5e8 : 10.0;
  }
};

const testing::Environment *const ENVIRONMENT =
    testing::AddGlobalTestEnvironment(new UnderTheSuffix);

// The tester's comparisons would pass with the stock style too.
TEST(Fuse, KernelRuns)
{
  LAMMPS::argv args = {"PairStyle", "-log", "none", "-nocite"};
  testing::internal::CaptureStdout();
  LAMMPS *lmp = init_lammps(args, test_config, true);
  if (lmp) run_lammps(lmp);
  const bool started = lmp;
  cleanup_lammps(lmp, test_config);
  const std::string output = testing::internal::GetCapturedStdout();
  ASSERT_TRUE(started) << "the reference needs a style that this LAMMPS lacks";
  EXPECT_THAT(output,
              testing::HasSubstr(is_mixed() ? "ran 4 times in mixed and 1 in double"
                                            : "ran 0 times in mixed and 5 in double"));
}

}    // namespace
