// Puts one of LAMMPS's own force-style testers, which is linked in unchanged, under the suffix.
#include "atom.h"
#include "info.h"
#include "input.h"
#include "lammps.h"
#include "test_main.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

using LAMMPS_NS::LAMMPS;

// From the tester. That of fixes takes its steps in init_lammps(), and its flag is for rRESPA.
// Each of the others has one form of run_lammps().
LAMMPS *init_lammps(LAMMPS::argv &args, const TestConfig &cfg, bool newton);
[[gnu::weak]] void run_lammps(LAMMPS *lmp);
[[gnu::weak]] void run_lammps(LAMMPS *lmp, const TestConfig &cfg);
void cleanup_lammps(LAMMPS *&lmp, const TestConfig &cfg);

namespace {

std::string setting(const char *name)
{
  const char *value = getenv(name);
  return value ? value : "";
}

bool is_mixed()
{
  return setting("FUSE_OPTIONS").find("mixed") != std::string::npos;
}

[[noreturn]] void stop(const std::string &why, bool is_skip)
{
  std::cout << why << '\n' << std::flush;
  MPI_Finalize();
  std::exit(is_skip ? 77 : 1);
}

// The testers swallow their output, abort after an error, and count a skip as a pass.
void skip_if_anything_is_missing()
{
  LAMMPS::argv args = {"Device", "-log", "none", "-screen", "none", "-nocite"};
  std::string missing;
  try {
    LAMMPS lmp(args, MPI_COMM_WORLD);
    lmp.input->one("fuse");
    for (const auto &[kind, style] : test_config.prerequisites)
      if (!LAMMPS_NS::Info(&lmp).has_style(kind, style)) missing = kind + " style " + style;
  } catch (const std::exception &failure) {
    const std::string why = failure.what();
    stop(why, why.find("cannot use device") != std::string::npos);
  }
  if (!missing.empty()) stop("This LAMMPS lacks " + missing, true);
}

class UnderTheSuffix : public testing::Environment {
  void SetUp() override
  {
    skip_if_anything_is_missing();
    test_config.pre_commands.emplace_back("suffix fuse");
    // The second factor is LAMMPS's own for the GPU package in mixed precision.
    test_config.epsilon *= is_mixed() ? 5e8 : 10.0;
  }
};
const testing::Environment *const ENVIRONMENT =
    testing::AddGlobalTestEnvironment(new UnderTheSuffix);

// The RMS error of a per-atom vector, over its RMS value.
double rms_error(const LAMMPS *lmp, double **values, const std::vector<coord_t> &reference)
{
  double errors = 0.0, squares = 0.0;
  for (int i = 0; i < lmp->atom->nlocal; i++) {
    const coord_t &wanted = reference.at(lmp->atom->tag[i]);
    const double *f = values[i];
    errors += std::pow(std::hypot(f[0] - wanted.x, f[1] - wanted.y, f[2] - wanted.z), 2);
    squares += std::pow(std::hypot(wanted.x, wanted.y, wanted.z), 2);
  }
  return errors == 0.0 ? 0.0 : std::sqrt(errors / squares);
}

// The tester's comparisons would pass with the stock style too. FUSE has no Coulomb tables, so this
// test alone is for references that were made with them.
TEST(Fuse, KernelRuns)
{
  LAMMPS::argv args = {"Style", "-log", "none", "-nocite"};
  testing::internal::CaptureStdout();
  void (*const run)(LAMMPS *) = run_lammps;
  void (*const run_with)(LAMMPS *, const TestConfig &) = run_lammps;
  LAMMPS *lmp = init_lammps(args, test_config, run || run_with);
  const bool started = lmp;
  double errors[2] = {};
  if (lmp && (run || run_with)) {
    errors[0] = rms_error(lmp, lmp->atom->f, test_config.init_forces);
    run ? run(lmp) : run_with(lmp, test_config);
    errors[1] = rms_error(lmp, lmp->atom->f, test_config.run_forces);
  } else if (lmp) {
    errors[0] = rms_error(lmp, lmp->atom->v, test_config.run_vel);
  }
  cleanup_lammps(lmp, test_config);
  const std::string output = testing::internal::GetCapturedStdout();
  ASSERT_TRUE(started);
  EXPECT_THAT(errors, testing::Each(testing::Lt(1e-5)));

  const std::string summary = output.substr(std::min(output.rfind("FUSE: "), output.size()));
  std::string wanted = setting("FUSE_TEST_SUMMARY");
  if (wanted.empty())
    wanted = is_mixed() ? "ran 4 times in mixed and 1 in double"
                        : "ran 0 times in mixed and 5 in double";
  EXPECT_THAT(summary, testing::ContainsRegex(wanted));
}

}    // namespace
