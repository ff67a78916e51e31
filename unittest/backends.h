#ifndef FUSE_UNITTEST_BACKENDS_H
#define FUSE_UNITTEST_BACKENDS_H

#include "simulation.h"

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

// One way to run FUSE. Its name, which starts with the device, selects tests in CMakeLists.txt.
struct Backend {
  std::string device, precision;
  std::string options;    // more words for the fuse command
  int threads = 1;

  bool is_mixed() const { return precision == "mixed"; }
  std::string name() const;
  std::string command() const;
  // Why it cannot run on this machine, or nothing.
  std::string absence() const;
};

std::ostream &operator<<(std::ostream &out, const Backend &backend);

// Each device in each precision.
std::vector<Backend> main_backends();
// Those again, with each instruction set, several threads, sparse cells, each number of lanes and each reduction.
std::vector<Backend> all_backends();

#define SKIP_IF_ABSENT(backend) \
  if (const std::string why = (backend).absence(); !why.empty()) GTEST_SKIP() << why

// Checks the summary of the last run in `output`: the device, precision and mode, and that FUSE's
// own kernel did the work.
testing::AssertionResult ran_fused(const std::string &output, const Backend &backend,
                                   const std::string &mode);

// The same for the kernels that are not for pairs, by their names with spaces between.
testing::AssertionResult ran_kernels(const std::string &output, const std::string &names);

// How often a device stood idle, by the latest summary. It throws if there is no such line.
int device_waits_in(const std::string &output);

// A test that is run for each of main_backends().
class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override { SKIP_IF_ABSENT(GetParam()); }
};

#define FOR_MAIN_BACKENDS(suite)                                        \
  using suite = OnEachBackend;                                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(main_backends()), \
                           [](const auto &test) { return test.param.name(); })

#endif
