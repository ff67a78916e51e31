#ifndef FUSE_GPU_STARS_H
#define FUSE_GPU_STARS_H

#include "gpu/halo_buffers.h"
#include "gpu/neighbor_lists.h"

namespace fuse::gpu {

// A three-body layer: its packed lists, and the sums over its stars.
class Stars {
 public:
  explicit Stars(AtomRows &atoms) : atoms(atoms), device(atoms.device) {}

  void set_potential(const Potential &layer);
  // Right after `neighbors` were built.
  void list(const NeighborLists &neighbors);
  // Leaves the owned atoms' answers in `sums`, with what their ghosts took.
  void add(const NeighborLists &neighbors, HaloBuffers &halo, Precision precision, Tally tally);
  // The user's energy that 1 stands for in `sums`; with scales().length, also the force.
  double unit() const;

 private:
  Variant variant(const NeighborLists &neighbors, Precision precision, Tally tally) const;

  struct Tables {
    explicit Tables(Device &device) :
        pairs(device), triples(device), reach_sq(device), listed(device)
    {
    }
    Array pairs, triples, reach_sq, listed;
  };

  AtomRows &atoms;
  Device &device;
  Potential potential;
  Tables tables[2] = {Tables(device), Tables(device)};    // by precision
  int row_length = 0, room = 0;
  Array elements{device}, packed{device}, lengths{device}, longest{device};
  Array spokes{device}, spoke_ends{device};

 public:
  Array sums{device};    // see exact_sums.h
};

}    // namespace fuse::gpu

#endif
