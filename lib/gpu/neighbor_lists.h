#ifndef FUSE_GPU_NEIGHBOR_LISTS_H
#define FUSE_GPU_NEIGHBOR_LISTS_H

#include "gpu/cell_list.h"
#include "gpu/results.h"

namespace fuse::gpu {

// Full neighbor lists of the owned atoms, built on the device.
class NeighborLists {
 public:
  NeighborLists(AtomRows &atoms, Results &results) :
      atoms(atoms), device(atoms.device), results(results), cells(atoms)
  {
  }

  void set_potential(const Potential &potential);
  void set_links(const Links &next);
  bool has_links() const { return linked; }
  void set_layout(CellLayout layout) { cells.layout = layout; }
  bool is_sparse() const { return cells.is_sparse(); }
  void warm_up(Precision precision);

  // Sorts the atoms and lists their neighbors. With `wraps`, first brings them into the box, and
  // returns false if that fails.
  bool build(bool wraps, Precision precision);
  // Throws if an index is out of range.
  std::vector<ListedPair> pairs() const;

 private:
  Variant variant(Precision precision) const;

  AtomRows &atoms;
  Device &device;
  Results &results;
  CellList cells;
  double reach = 0.0;
  int row_length = 0;
  bool uniform = true, linked = false;
  PairRules rules{};
  Array reach_tables[2] = {Array{device}, Array{device}};    // by precision
  Array links{device}, specials{device}, tags{device};

 public:
  // A length counts groups of four, and is negative if the atom has a ghost among its neighbors.
  Array lists{device}, lengths{device};
};

}    // namespace fuse::gpu

#endif
