#ifndef FUSE_GPU_PAIR_FORCES_H
#define FUSE_GPU_PAIR_FORCES_H

#include "gpu/gpu_engine.h"
#include "gpu/halo_buffers.h"
#include "gpu/neighbor_lists.h"
#include "gpu/results.h"

namespace fuse::gpu {

// Atoms with their lists, and the kernels that go over them: pair forces, passes, or both.
class PairForces {
 public:
  PairForces(Device &device, Results &results, const GpuOptions &options);

  void set_potential(const Potential &next);
  void warm_up(Precision precision);
  // Its forces, if it has any, are those of the pairs.
  void run(const Sweep &sweep);
  bool triggered();
  bool run_unless_triggered(const Sweep &sweep);
  std::string describe() const;

  Device &device;
  const GpuOptions options;
  const Shuffles shuffles;
  AtomRows atoms{device};
  NeighborLists neighbors{atoms, options.cells};
  HaloBuffers halo{atoms};

 private:
  Variant variant_of(const Sweep &sweep) const;
  PassArgs pass_args(const Pass &pass);
  PairArgs pair_args(const Sweep &sweep, int phase) const;
  std::size_t threads_for(const Sweep &sweep) const
  {
    return static_cast<std::size_t>(atoms.sizes.nlocal) * (sweep.forces ? lanes : 1);
  }
  void launch(const Sweep &sweep, PassArgs pass, int phase);
  double time_pair(Precision precision);
  void choose_lanes(Precision precision, bool tune);

  // One side's coefficients, by precision.
  struct Table {
    explicit Table(Device &device) : by_pair{Array(device), Array(device)} {}
    Array by_pair[2];
    std::vector<double> shared[2];
    bool uniform = true;
  };

  Results &results;
  Potential potential;
  Table tables[SIDES] = {Table(device), Table(device)};
  Array block_sums{device};

  int lanes = 1;
  // Timed choices, by formula, precision and the rough numbers of atoms and neighbors.
  std::map<std::tuple<std::string, Precision, int, int>, int> tuned;
  bool lanes_were_timed = false;
  int passes_run = 0, latest_watch = 0, unless = 0;    // see PassArgs
  std::unique_ptr<Mailbox> mailbox = device.runtime().mailbox();
};

}    // namespace fuse::gpu

#endif
