#ifndef FUSE_GPU_PAIR_FORCES_H
#define FUSE_GPU_PAIR_FORCES_H

#include "gpu/gpu_engine.h"
#include "gpu/results.h"
#include "gpu/stars.h"

namespace fuse::gpu {

// Atoms with their lists, and the kernels that go over them: pair forces, passes, or both.
class PairForces {
 public:
  PairForces(Device &device, Results &results) : device(device), results(results) {}

  // All but the lanes, which the next sets; 0 leaves them to a rule.
  void choose(const Choices &wanted);
  void set_lanes(int wanted);
  Choices choices() const;
  // In proportion to the listed pairs.
  double work() const
  {
    return potential.reach() > 0.0 ? 1.0 * atoms.sizes.nlocal * atoms.sizes.groups : 0.0;
  }

  void set_potential(const Potential &next);
  // See NeighborLists::build().
  bool build_lists(bool wraps, Precision precision);

  // Its forces, if it has any, are those of the pairs.
  void run(const Sweep &sweep);
  bool triggered();
  bool run_unless_triggered(const Sweep &sweep);

  Device &device;
  Results &results;
  Shuffles shuffles = Shuffles::None;
  AtomRows atoms{device};
  NeighborLists neighbors{atoms, results};
  HaloBuffers halo{atoms};

 private:
  Variant variant_of(const Sweep &sweep) const;
  PassArgs pass_args(const Pass &pass);
  PairArgs pair_args(const Sweep &sweep, int phase) const;

  // `to_go` counts the loops of the layer that come after this one.
  void launch(const Sweep &sweep, PassArgs pass, int phase, int to_go = 0);
  void run_earlier_loops(const Sweep &sweep);

  // One side's coefficients, by precision.
  struct Table {
    explicit Table(Device &device) : by_pair{Array(device), Array(device)} {}
    Array by_pair[2];
    std::vector<double> shared[2];
    bool uniform = true;
  };

  struct Layer {
    explicit Layer(Device &device) :
        tables{Table(device), Table(device)}, curves{Array(device), Array(device)},
        by_type{Array(device), Array(device)}
    {
    }
    Table tables[SIDES];
    Array curves[2], by_type[2];    // by precision
    std::unique_ptr<Stars> stars;
  };

  Potential potential;
  std::vector<Layer> layers;
  Array block_sums{device};
  Array embedding{device}, slopes{device};    // see pair.cl

  Array inputs{device};    // of a fluid
  int lanes = 1, block = FUSE_BLOCK;
  int passes_run = 0, latest_watch = 0, unless = 0;    // see PassArgs
};

}    // namespace fuse::gpu

#endif
