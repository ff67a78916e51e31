#include "gpu/cell_list.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace fuse::gpu {

Variant CellList::variant(Precision precision) const
{
  Variant made = rows_variant(precision);
  made.file = "cell_list.cl";
  made.sparse = sparse;
  return made;
}

// Dense cells are half a reach wide. Sparse ones are a whole reach, so that each has few ranges.
bool CellList::plan(double reach)
{
  constexpr double MOST_PER_AXIS = 1 << 20;    // see CELL_BITS
  const Frame &frame = atoms.frame;
  const Sizes &sizes = atoms.sizes;
  const double range = reach * SEARCH_MARGIN;
  CellCounts count{};
  Vec3 width{};
  const auto divide = [&](double least_width) {
    for (int k = 0; k < 3; k++) {
      count[k] = static_cast<int>(
          std::clamp(thickness(frame, k) / (least_width * SEARCH_MARGIN), 1.0, MOST_PER_AXIS));
      width[k] = thickness(frame, k) / count[k];
    }
    return 1.0 * count[0] * count[1] * count[2];
  };
  const double all = divide(0.5 * range);
  sparse = fuse::is_sparse(layout, all, sizes.natoms);
  if (sparse) divide(range);

  const Stencil rows =
      sparse ? ring_stencil(count) : radius_stencil(range, width, frame.tilted, count);
  // The table seldom changes, and writing it makes the device wait.
  if (rows.size() != stencil_rows.size() ||
      std::memcmp(rows.data(), stencil_rows.data(), sizeof(StencilRow) * rows.size()) != 0)
    stencil.write(stencil_rows = rows);
  std::copy_n(count.begin(), 3, cells.count);
  cells.bins = sparse ? 8 << std::ilogb(sizes.natoms / 8.0 + 1.0) : static_cast<int>(all);
  cells.layers = sizes.natoms > sizes.nlocal ? 2 : 1;
  cells.rows = static_cast<int>(rows.size());
  cells.room = 3 * cells.rows * cells.layers + 1;

  double span = 0.0;
  for (int k = 0; k < 3; k++)
    span += (2.0 * width[k] + range) * edge_length(frame, k) / thickness(frame, k);
  return span < 30.0 * range;
}

// Writes the running sums of `counts` to `out`, and clears the counts.
void CellList::scan(Precision precision, int length, Array &out)
{
  constexpr int MAX_SCAN_BLOCKS = 1024;
  const int chunk = std::max(4, length / (MAX_SCAN_BLOCKS * FUSE_BLOCK) + 1);
  const std::size_t threads = (length + chunk - 1) / chunk;
  block_totals.reserve(sizeof(int) * MAX_SCAN_BLOCKS);
  out.reserve(sizeof(int) * length);
  device.launch(variant(precision), "total_counts", threads,
                {length, chunk, *counts, *block_totals});
  device.launch(variant(precision), "scan_counts", threads,
                {length, chunk, *counts, *block_totals, *out});
}

void CellList::sort(bool wraps, Precision precision)
{
  const Sizes &sizes = atoms.sizes;
  const Variant program = variant(precision);
  const int length = cells.layers * cells.bins + 1;
  counts.reserve(sizeof(int) * std::max(length, sparse ? sizes.nlocal + 1 : 0));
  for (Array *array : {&atom_bins, &tickets, &members}) array->reserve(sizeof(int) * sizes.stride);
  for (Array *array : {&keys, &sorted_keys})
    array->reserve(sparse ? sizeof(int64) * sizes.stride : 0);
  new_state.reserve(sizeof(double) * STATE_ROWS * sizes.stride);
  new_labels.reserve(sizeof(int) * LABEL_ROWS * sizes.stride);
  new_extra.reserve(sizeof(double) * sizes.columns * sizes.stride);
  std::copy_n(atoms.frame.lo, 3, atoms.packing.origin);
  atoms.prepare_packing(precision);

  device.launch(program, "count_atoms", sizes.natoms,
                {sizes, atoms.frame, cells, int{wraps}, *atoms.state, *atoms.extra, *atoms.labels,
                 *atoms.crossings, *atom_bins, *keys, *tickets, *counts, *atoms.status});
  scan(precision, length, starts);
  device.launch(program, "fill_bins", sizes.natoms,
                {sizes, *atom_bins, *tickets, *starts, *members});
  const int state_rows = atoms.dynamic ? STATE_ROWS : ROW_V;
  const int label_rows = atoms.dynamic ? LABEL_ROWS : ROW_MASK;
  device.launch(program, "move_atoms", sizes.natoms,
                {sizes, atoms.packing, state_rows, label_rows, *atom_bins, *starts, *members, *keys,
                 *sorted_keys, *atoms.state, *atoms.labels, *atoms.extra, *new_extra, *new_state,
                 *new_labels, *atoms.hold, *atoms.positions, *atoms.status});
  std::swap(atoms.state, new_state);
  std::swap(atoms.extra, new_extra);
  std::swap(atoms.labels, new_labels);
  atoms.packed = precision;
  atoms.note_sort();
  atoms.may_have_crossed |= wraps;
  if (!sparse) return;
  device.launch(program, "mark_cells", sizes.nlocal, {sizes, *sorted_keys, *counts});
  scan(precision, sizes.nlocal + 1, cell_ends);
}

void CellList::link_cells(Precision precision, int occupied)
{
  if (!sparse) return;
  cells.capacity = std::max(cells.capacity, occupied + occupied / 8);
  ranges.reserve(4 * sizeof(int) * cells.room * cells.capacity);
  device.launch(variant(precision), "link_cells", atoms.sizes.nlocal,
                {atoms.sizes, FUSE_CELL_ARGUMENTS(atoms, *this), *sorted_keys, *atoms.status});
}

}    // namespace fuse::gpu
