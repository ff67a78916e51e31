#include "cpu/grid.h"

#include "cpu/radix_sort.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace fuse::cpu {
namespace {

// A cluster spans at most this many reaches on each axis; see Potential::scales().
constexpr double MAX_SPAN = 2.0;
constexpr double HEIGHT_BINS_PER_WIDTH = 16.0;
constexpr int MAX_AXIS_BITS = 28;

int bits_for(double count)
{
  return count > 1.0 ? std::ilogb(count - 1.0) + 1 : 0;
}

// -1, 0 or 1 times round the box.
int turn_of(int at, int count)
{
  return at < 0 ? -1 : at >= count ? 1 : 0;
}

}    // namespace

// The density where the atoms are, which in a droplet is far above the mean over the box. It
// comes from the number of pairs that share a cell; cells are hashed, so the box can be any size.
void Grid::measure_density(const Slots &slots, const Frame &box, int dimension, double cell)
{
  const int hash_bits = bits_for(slots.natoms) + 1;
  std::vector<std::uint32_t> counts(std::size_t{1} << hash_bits);
  double pairs = 0.0;
  for (int s = 0; s < slots.count; s++) {
    if (slots.index[s] < 0) continue;
    std::uint64_t hash = 0;
    for (int k = 0; k < dimension; k++) {
      const double at = std::min((slots.x[k][s] - box.lo[k]) / cell, 1e18);
      hash = (hash ^ (hash >> 29) ^ static_cast<int64>(at)) * 0x9E3779B97F4A7C15;
    }
    pairs += counts[hash >> (64 - hash_bits)]++;
  }
  const double n = std::max(slots.natoms, 1);
  const double by_collision = n / static_cast<double>(counts.size());
  const double volume = box.h[0] * box.h[1] * (dimension == 3 ? box.h[2] : 1.0);
  const double local = (2.0 * pairs / n - by_collision) / std::pow(cell, dimension);
  // The count fluctuates on a lattice; where the box is evenly filled the mean is the better guide.
  density = local > 1.5 * n / volume ? local : n / volume;
}

// Ghosts lie beyond the faces of axes that do not wrap. With those axes across the columns, fewest
// blocks have to wait for ghosts.
void Grid::choose_axes(const Slots &slots, int dimension)
{
  // LAMMPS sorts its atoms with x running fastest, and copies are quicker between like orders.
  for (int a = 0; a < 3; a++) axis[a] = 2 - a;
  if (slots.natoms > slots.nlocal)
    std::stable_partition(axis + 3 - dimension, axis + 3,
                          [this](int k) { return !frame.wraps[k]; });
}

void Grid::choose_bins(int slots, int dimension)
{
  slot_bits = bits_for(slots);
  // Cubic clusters give the fewest tiles. The lower bound keeps a collapsed system's stencil small.
  double width =
      std::clamp(std::pow(CLUSTER / density, 1.0 / dimension), reach / 12.0, MAX_SPAN * reach);
  for (;; width *= 2.0) {
    fine = width <= MAX_SPAN * reach;
    for (int a = 0; a < 3; a++) {
      const double wanted =
          edge_length(frame, axis[a]) / width * (a == 2 ? HEIGHT_BINS_PER_WIDTH : 1.0);
      const double fewest =
          fine ? std::ceil(edge_length(frame, axis[a]) / (MAX_SPAN * reach)) : 1.0;
      const double count = dimension == 2 && a == 0 ? 1.0 : std::max(std::round(wanted), fewest);
      fine &= count <= 1 << MAX_AXIS_BITS;
      bins[a] = static_cast<int>(std::clamp(count, 1.0, std::ldexp(1.0, MAX_AXIS_BITS)));
      bits[a] = bits_for(bins[a]);
      bin_size[a] = thickness(frame, axis[a]) / bins[a];
    }
    // Two more bits tell owned atoms, ghosts and padding apart.
    if (slot_bits + bits[0] + bits[1] + bits[2] + 2 <= 64) return;
  }
}

std::uint64_t Grid::column_key(bool ghost, int row, int place) const
{
  return ((std::uint64_t{ghost} << bits[0] | row) << bits[1]) | place;
}

void Grid::sort(const Slots &slots, const Frame &box, int dimension, double list_reach, int threads,
                std::array<std::uint64_t *, 2> space)
{
  frame = box;
  reach = list_reach;
  choose_axes(slots, dimension);
  choose_bins(slots.count, dimension);
  const int key_bits = bits[0] + bits[1] + bits[2] + 2;
  std::uint64_t *const items = space[0];
  for_each_range(threads, slots.count, [&](int begin, int end) {
    for (int s = begin; s < end; s++) {
      const double x[3] = {slots.x[0][s], slots.x[1][s], slots.x[2][s]};
      double at[3];
      to_fraction(&frame, x, at);
      const std::uint64_t column =
          column_key(slots.index[s] >= slots.nlocal, bin_of(at[axis[0]], bins[0]),
                     bin_of(at[axis[1]], bins[1]));
      const std::uint64_t key = slots.index[s] < 0
          ? std::uint64_t{1} << (key_bits - 1)
          : column << bits[2] | bin_of(at[axis[2]], bins[2]);
      items[s] = key << slot_bits | s;
    }
  });
  cut_clusters(radix_sort(items, space[1], slots.count, slot_bits, key_bits, threads),
               slots.natoms);
  index_columns(slots.natoms);
  stencil = radius_stencil(reach * SEARCH_MARGIN, {bin_size[2], bin_size[1], bin_size[0]},
                           frame.tilted, {bins[2], bins[1], bins[0]});
}

void Grid::index_columns(int natoms)
{
  table.clear();
  // A column is as long as the box, so it stands for a row of cells.
  const double cells =
      std::ldexp(std::max(bins[2] / HEIGHT_BINS_PER_WIDTH, 1.0), bits[0] + bits[1]);
  if (fuse::is_sparse(layout, cells, natoms)) return;
  table.assign(column_key(true, 0, 0) * 2, -1);
  for (std::size_t n = 0; n + 1 < columns.size(); n++) table[columns[n].key] = static_cast<int>(n);
}

int Grid::find_column(std::uint64_t key) const
{
  if (!table.empty()) return table[key];
  const auto found =
      std::ranges::partition_point(columns, [=](const Column &c) { return c.key < key; });
  return found->key == key ? static_cast<int>(found - columns.begin()) : -1;
}

void Grid::cut_clusters(const std::uint64_t *items, int natoms)
{
  const std::uint64_t slot_mask = (std::uint64_t{1} << slot_bits) - 1;
  const std::uint64_t height_mask = (std::uint64_t{1} << bits[2]) - 1;
  const double span = MAX_SPAN * reach * bins[2] / edge_length(frame, axis[2]);
  const auto tallest = static_cast<std::uint64_t>(std::min(span, 1e9));
  columns.clear();
  source.clear();
  bottom.clear();
  top.clear();
  column_bits.clear();
  nowned = 0;
  for (int n = 0; n < natoms;) {
    const std::uint64_t first = items[n] >> slot_bits, column = first >> bits[2];
    if (columns.empty() || columns.back().key != column) columns.push_back({column, clusters()});
    const std::uint64_t limit = std::min(first + tallest, first | height_mask);
    int size = std::min(CLUSTER, natoms - n);
    while (items[n + size - 1] >> slot_bits > limit) size--;
    for (int a = 0; a < CLUSTER; a++)
      source.push_back(static_cast<int>(items[n + std::min(a, size - 1)] & slot_mask));
    bottom.push_back(static_cast<int>(first & height_mask));
    top.push_back(static_cast<int>(items[n + size - 1] >> slot_bits & height_mask));
    column_bits.push_back(0x1111 * ((1 << size) - 1));
    if (column < column_key(true, 0, 0)) nowned = clusters();
    n += size;
  }
  columns.push_back({UINT64_MAX, clusters()});
  bottom.resize(bottom.size() + OVERREAD);
  top.resize(top.size() + OVERREAD);
}

int Grid::column_of(int cluster) const
{
  const auto after =
      std::ranges::partition_point(columns, [=](const Column &c) { return c.first <= cluster; });
  return static_cast<int>(after - columns.begin()) - 1;
}

void Grid::candidates(int column, std::vector<Candidate> &out) const
{
  out.clear();
  const std::uint64_t key = columns[column].key;
  const int row = static_cast<int>(key >> bits[1]),
            place = static_cast<int>(key & ((std::uint64_t{1} << bits[1]) - 1));
  bool one_image = true;
  for (int ghost = 0; ghost <= (nowned < clusters()); ghost++)
    for (const StencilRow &step : stencil) {
      int turns[3] = {};
      const int row_turn = turns[axis[0]] = turn_of(row + step.c, bins[0]);
      const int place_turn = turns[axis[1]] = turn_of(place + step.b, bins[1]);
      if ((row_turn && !frame.wraps[axis[0]]) || (place_turn && !frame.wraps[axis[1]])) continue;
      const std::uint64_t wanted = column_key(ghost, row + step.c - row_turn * bins[0],
                                              place + step.b - place_turn * bins[1]);
      const int other = wanted < key ? -1 : find_column(wanted);
      if (other < 0) continue;
      one_image &= !row_turn && !place_turn;
      out.push_back({columns[other].first, columns[other + 1].first, 0, step.reach,
                     static_cast<std::uint8_t>(image_code(turns[0], turns[1], turns[2])),
                     ghost == 1});
    }
  if (!one_image)
    std::ranges::sort(out, [](const Candidate &a, const Candidate &b) {
      return std::tie(a.ghost, a.image, a.begin) < std::tie(b.ghost, b.image, b.begin);
    });

  // The same columns again, one period up and one down.
  const std::size_t level = out.size();
  for (int turn = -1; turn <= 1 && frame.wraps[axis[2]]; turn += 2) {
    int turns[3] = {};
    turns[axis[2]] = turn;
    for (std::size_t n = 0; n < level; n++) {
      Candidate moved = out[n];
      moved.offset = turn * bins[2];
      moved.image += image_code(turns[0], turns[1], turns[2]);
      out.push_back(moved);
    }
  }
}

double Grid::bytes() const
{
  return static_cast<double>(sizeof(int) *
                                 (table.capacity() + source.capacity() + 3 * bottom.capacity()) +
                             sizeof(Column) * columns.capacity());
}

}    // namespace fuse::cpu
