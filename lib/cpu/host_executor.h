#ifndef FUSE_CPU_HOST_EXECUTOR_H
#define FUSE_CPU_HOST_EXECUTOR_H

#include "plan/executor.h"

#include <functional>
#include <vector>

namespace fuse {

// The host's arrays as they are at the moment, each with an atom's components side by side.
struct HostArrays {
  int count;
  double *x, *v, *f;
  const int *mask;
};

// Runs passes on atoms that stay in the host's arrays, so that stages fuse whatever computes the
// forces. It takes no sweep with forces.
class HostExecutor final : public Executor {
 public:
  HostExecutor(std::function<HostArrays()> arrays, Columns::Source inverse_mass,
               const Columns &columns, int threads);

  void run(const Sweep &sweep) override;
  std::vector<double> collect() override;
  void download_column(int column, double *values) override;

 private:
  void run_share(const Pass &pass, const HostArrays &host, int first_block, int last_block,
                 double *sums);

  std::function<HostArrays()> arrays;
  Columns::Source inverse_mass;
  const Columns &columns;
  int threads;
  std::vector<double> scratch[Columns::MAX];
  std::vector<double> results;
};

}    // namespace fuse

#endif
