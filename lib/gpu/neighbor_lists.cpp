#include "gpu/neighbor_lists.h"

#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace fuse::gpu {

void NeighborLists::set_potential(const Potential &potential)
{
  const TypeTable<double> exact = potential.list_table<double>();
  reach = potential.reach();
  row_length = exact.stride;
  uniform = exact.uniform;
  reach_tables[std::to_underlying(Precision::Mixed)].write(potential.list_table<float>().values);
  reach_tables[std::to_underlying(Precision::Double)].write(exact.values);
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
  Variant made = cells.variant(precision);
  made.file = "neighbor_lists.cl";
  made.links = linked;
  made.uniform = uniform;
  return made;
}

void NeighborLists::warm_up(Precision precision)
{
  device.kernel(cells.variant(precision), "count_atoms");
  device.kernel(variant(precision), "build_lists");
}

bool NeighborLists::build(bool wraps, Precision precision)
{
  Sizes &sizes = atoms.sizes;
  if (sizes.natoms == 0) return true;
  if (!cells.plan(sorting_reach(reach, atoms.frame, sizes.natoms))) precision = Precision::Double;
  cells.sort(wraps, precision);
  cells.link_cells(precision);
  const double quantum = precision == Precision::Mixed ? 1.0 / atoms.packing.per_quantum : 1.0;
  const std::size_t owned = (sizes.nlocal / FUSE_INTERLEAVE + 1) * FUSE_INTERLEAVE;
  lengths.reserve(sizeof(int) * owned);
  if (reach == 0.0) {
    lengths.zero();
    const bool trouble = wraps && results.read_status(atoms.status).status[STATUS_TROUBLE];
    if (trouble) atoms.status.zero();
    return !trouble;
  }
  tags.reserve(linked ? sizeof(unsigned) * sizes.natoms : 0);
  if (linked)
    device.launch(variant(precision), "sort_tags", sizes.natoms,
                  {sizes, *atoms.labels, *links, *tags});
  for (;;) {
    lists.reserve(4 * sizeof(int) * sizes.groups * owned);
    device.launch(variant(precision), "build_lists", sizes.nlocal,
                  {sizes, FUSE_CELL_ARGUMENTS(atoms, cells), rules, row_length, quantum,
                   *atoms.hold, *atoms.labels, *atoms.positions, *atoms.shifts,
                   *reach_tables[std::to_underlying(precision)], *links, *specials, *tags, *lists,
                   *lengths, *atoms.status});
    const auto [status, has_troubles] = results.read_status(atoms.status);
    const int needed = status[STATUS_MOST_GROUPS];
    if (status[STATUS_TROUBLE]) {
      atoms.status.zero();
      return false;
    }
    if (status[STATUS_MOST_CELLS])
      cells.link_cells(precision, status[STATUS_MOST_CELLS]);
    else if (needed > sizes.groups)
      sizes.groups = needed + needed / 5 + 1;    // a crystal's counts spread once it melts
    else
      break;
  }
  if (CHECKS_INDEXES) check_pairs(pairs(), sizes.nlocal, sizes.natoms);
  return true;
}

std::vector<ListedPair> NeighborLists::pairs() const
{
  const Sizes &sizes = atoms.sizes;
  const std::vector<int> index = atoms.labels.first<int>(sizes.natoms),
                         length = lengths.first<int>(sizes.nlocal);
  const std::size_t tiers = (sizes.nlocal + FUSE_INTERLEAVE - 1) / FUSE_INTERLEAVE;
  const auto entries = lists.first<unsigned>(4 * tiers * FUSE_INTERLEAVE * sizes.groups);
  const int bits = FUSE_INDEX_BITS(linked);
  std::vector<ListedPair> all;
  for (std::size_t i = 0; i < length.size(); i++)
    for (int n = 0; n < 4 * std::abs(length[i]); n++) {
      if (n / 4 >= sizes.groups) throw std::logic_error("a list is longer than its room");
      const std::size_t group =
          (i / FUSE_INTERLEAVE * sizes.groups + n / 4) * FUSE_INTERLEAVE + i % FUSE_INTERLEAVE;
      const unsigned entry = entries[4 * group + n % 4];
      if (entry != i)
        all.push_back({index[i], index.at(entry & ((1U << bits) - 1)),
                       static_cast<int>(entry >> bits & 31),
                       linked ? static_cast<int>(entry >> 30) : 0});
    }
  return all;
}

}    // namespace fuse::gpu
