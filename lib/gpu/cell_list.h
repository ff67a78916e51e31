#ifndef FUSE_GPU_CELL_LIST_H
#define FUSE_GPU_CELL_LIST_H

#include "gpu/atom_rows.h"
#include "stencil.h"

namespace fuse::gpu {

// Sorts a device's atoms into cells, dense or sparse; see kernels/cells.h.
class CellList {
 public:
  explicit CellList(AtomRows &atoms) : atoms(atoms), device(atoms.device) {}

  // Chooses the cells for a search of this reach. Returns whether the search compares only atoms
  // that fixed-point coordinates can tell apart; see Potential::scales().
  bool plan(double reach);
  bool is_sparse() const { return sparse; }
  Variant variant(Precision precision) const;

  // With `wraps`, first brings the atoms into the box, or sets STATUS_TROUBLE.
  void sort(bool wraps, Precision precision);
  // Finds a sparse list's ranges. If there is no room, it sets STATUS_MOST_CELLS, and has to be
  // called again with that number.
  void link_cells(Precision precision, int occupied = 0);

 private:
  void scan(Precision precision, int length, Array &out);

  AtomRows &atoms;
  Device &device;

  bool sparse = false;
  Stencil stencil_rows;
  Array counts{device}, block_totals{device}, atom_bins{device}, tickets{device}, members{device};
  Array keys{device}, sorted_keys{device}, new_state{device}, new_labels{device}, new_extra{device};

 public:
  CellLayout layout = CellLayout::Auto;
  Cells cells{};
  Array stencil{device}, starts{device}, cell_ends{device}, ranges{device};
};

// See CELL_PARAMETERS.
#define FUSE_CELL_ARGUMENTS(atoms, list) \
  (atoms).frame, (list).cells, *(list).stencil, *(list).starts, *(list).cell_ends, *(list).ranges

}    // namespace fuse::gpu

#endif
