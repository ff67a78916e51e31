#ifndef FUSE_GPU_NEIGHBOR_LISTS_H
#define FUSE_GPU_NEIGHBOR_LISTS_H

#include "gpu/atom_rows.h"

namespace fuse::gpu {

// The cell list, and the full neighbor lists made from it, all on the device.
class NeighborLists {
 public:
  explicit NeighborLists(Device &device) : device(device) {}

  void set_potential(const Potential &potential);
  void set_links(const Links &next);
  bool has_links() const { return linked; }
  void warm_up(Precision precision);

  // Sorts the atoms and lists their neighbors. With `wraps`, first brings them into the box, and
  // returns false if that fails.
  bool build(AtomRows &atoms, bool wraps, Precision precision);

 private:
  Device &device;

 public:
  Array lists{device}, lengths{device};

 private:
  Variant variant(Precision precision) const;
  bool choose_cells(const AtomRows &atoms);
  void sort(AtomRows &atoms, bool wraps, Precision precision);

  double reach = 0.0;
  int ntypes = 0;
  bool uniform = true, linked = false;
  PairRules rules{};
  Cells cells{};
  Array reach_tables[2] = {Array{device}, Array{device}};    // by precision
  Array links{device}, specials{device};
  Array counts{device}, starts{device}, block_totals{device};
  Array atom_cells{device}, members{device}, new_state{device}, new_extra{device},
      new_labels{device};
};

}    // namespace fuse::gpu

#endif
