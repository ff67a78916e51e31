#include "gpu/neighbor_lists.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fuse::gpu {

void NeighborLists::set_potential(const Potential &potential)
{
  const TypeTable<double> exact = potential.list_table<double>();
  reach = potential.reach();
  ntypes = exact.ntypes;
  uniform = exact.uniform;
  reach_tables[static_cast<int>(Precision::Mixed)].write(potential.list_table<float>().by_pair(1));
  reach_tables[static_cast<int>(Precision::Double)].write(exact.by_pair(1));
}

void NeighborLists::set_links(const Links &next)
{
  linked = !next.atoms.empty();
  rules = next.rules;
  links.write(next.atoms);
  specials.write(next.specials);
}

Variant NeighborLists::variant(Precision precision) const
{
  Variant made;
  made.file = "cell_list.cl";
  made.precision = precision;
  made.links = linked;
  made.uniform = uniform;
  return made;
}

void NeighborLists::warm_up(Precision precision)
{
  for (const char *name :
       {"count_atoms", "total_counts", "scan_counts", "fill_cells", "move_atoms", "build_lists"})
    device.kernel(variant(precision), name);
}

// Cells are half a reach wide, or wider where the box is so empty that there would be many more
// cells than atoms. Returns whether a search compares only atoms that fixed-point coordinates can
// tell apart; see Potential::scales().
bool NeighborLists::choose_cells(const AtomRows &atoms)
{
  const double range = (reach > 0.0 ? reach : thickness(atoms.frame, 0)) * SEARCH_MARGIN;
  const double most = std::min(16.0 * atoms.sizes.natoms + 4096.0, 1e9);
  for (double width = 0.5 * range;; width *= 1.26) {
    double total = 1.0, span = 0.0;
    for (int k = 0; k < 3; k++) {
      const double across = thickness(atoms.frame, k);
      const double count = std::clamp(std::floor(across / width), 1.0, most + 1.0);
      cells.count[k] = static_cast<int>(count);
      cells.reach[k] = static_cast<int>(std::min(std::ceil(range * count / across), count));
      total *= count;
      span += (cells.reach[k] + 1) * edge_length(atoms.frame, k) / count;
    }
    if (total <= most) return span < 30.0 * range;
  }
}

void NeighborLists::sort(AtomRows &atoms, bool wraps, Precision precision)
{
  constexpr int MAX_SCAN_BLOCKS = 1024;
  const Sizes &sizes = atoms.sizes;
  const Variant program = variant(precision);
  const int length = cells.count[0] * cells.count[1] * cells.count[2] + 1;
  const int chunk = std::max(4, length / (MAX_SCAN_BLOCKS * FUSE_BLOCK) + 1);
  const std::size_t scan_threads = (length + chunk - 1) / chunk;
  for (Array *array : {&counts, &starts}) array->reserve(sizeof(int) * length);
  for (Array *array : {&atom_cells, &members, &lengths}) array->reserve(sizeof(int) * sizes.stride);
  block_totals.reserve(sizeof(int) * MAX_SCAN_BLOCKS);
  new_state.reserve(sizeof(double) * STATE_ROWS * sizes.stride);
  new_labels.reserve(sizeof(int) * LABEL_ROWS * sizes.stride);
  new_extra.reserve(sizeof(double) * sizes.columns * sizes.stride);
  std::copy_n(atoms.frame.lo, 3, atoms.packing.origin);
  atoms.prepare_packing(precision);

  // The lengths are about to be replaced, so they can hold the tickets.
  const Array &tickets = lengths;
  device.launch(program, "count_atoms", sizes.natoms,
                {sizes, atoms.frame, cells, int{wraps}, *atoms.state, *atoms.extra, *atoms.labels,
                 *atoms.crossings, *atom_cells, *tickets, *counts, *atoms.status});
  device.launch(program, "total_counts", scan_threads, {length, chunk, *counts, *block_totals});
  device.launch(program, "scan_counts", scan_threads,
                {length, chunk, *counts, *block_totals, *starts});
  device.launch(program, "fill_cells", sizes.natoms,
                {sizes, *atom_cells, *tickets, *starts, *members});
  const int state_rows = atoms.dynamic ? STATE_ROWS : ROW_V;
  const int label_rows = atoms.dynamic ? LABEL_ROWS : ROW_MASK;
  device.launch(program, "move_atoms", sizes.natoms,
                {sizes, atoms.packing, state_rows, label_rows, *atom_cells, *starts, *members,
                 *atoms.state, *atoms.labels, *atoms.extra, *new_extra, *new_state, *new_labels,
                 *atoms.hold, *atoms.positions, *atoms.status});
  std::swap(atoms.state, new_state);
  std::swap(atoms.extra, new_extra);
  std::swap(atoms.labels, new_labels);
  atoms.packed = precision;
  atoms.may_have_crossed |= wraps;
}

bool NeighborLists::build(AtomRows &atoms, bool wraps, Precision precision)
{
  Sizes &sizes = atoms.sizes;
  if (sizes.natoms == 0) return true;
  if (!choose_cells(atoms)) precision = Precision::Double;
  sort(atoms, wraps, precision);
  const double quantum = precision == Precision::Mixed ? 1.0 / atoms.packing.per_quantum : 1.0;
  for (;;) {
    lists.reserve(4 * sizeof(int) * sizes.groups * sizes.stride);
    device.launch(variant(precision), "build_lists", sizes.natoms,
                  {sizes, atoms.frame, cells, rules, ntypes, quantum, *atoms.hold, *atoms.labels,
                   *atoms.positions, *atoms.shifts, *starts,
                   *reach_tables[static_cast<int>(precision)], *links, *specials, *lists, *lengths,
                   *atoms.status});
    int status[STATUS_WORDS];
    atoms.status.read(status, sizeof status);
    if (status[STATUS_TROUBLE]) {
      atoms.status.zero();
      return false;
    }
    const int needed = status[STATUS_MOST_GROUPS];
    if (needed <= sizes.groups) return true;
    // A crystal's counts are all alike, and spread once it melts.
    sizes.groups = needed + needed / 5 + 1;
  }
}

}    // namespace fuse::gpu
