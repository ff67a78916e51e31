// Finds the tiles of a block: the pairs of clusters with at least one pair of atoms in reach.
#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_search.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

using Heights = hn::CappedTag<std::int32_t, 8>;
constexpr int STEP = static_cast<int>(hn::MaxLanes(Heights()));
static_assert(STEP <= Grid::OVERREAD);

// The number of leading heights under `limit`, among those before `end`, STEP at most.
HWY_INLINE int count_below(const int *heights, int at, int end, int limit)
{
  const Heights d;
  const auto below = hn::Lt(hn::LoadU(d, heights + at), hn::Set(d, limit));
  const auto in_column = hn::Lt(hn::Iota(d, 0), hn::Set(d, end - at));
  return static_cast<int>(hn::CountTrue(d, hn::And(below, in_column)));
}

// Appends the clusters of a candidate, from `lowest` on, whose heights meet [bottom, top].
// Heights rise along a column, so the candidate's start only ever moves up. Counting by vectors
// leaves no branch that depends on the exact lengths.
HWY_INLINE int *collect(const Grid &grid, Candidate &c, int bottom, int top, int lowest, int *out)
{
  int n;
  do {
    n = count_below(grid.tops(), c.begin, c.end, bottom - c.offset - c.reach);
    c.begin += n;
  } while (HWY_UNLIKELY(n == STEP));
  int at = std::max(c.begin, lowest);
  do {
    n = count_below(grid.bottoms(), at, c.end, top - c.offset + c.reach + 1);
    hn::StoreU(hn::Add(hn::Iota(Heights(), 0), hn::Set(Heights(), at)), Heights(), out);
    out += n;
    at += n;
  } while (n == STEP);
  return out;
}

template <class T, Lookup MODE>
HWY_INLINE unsigned pairs_in_reach(const RowPositions<T> &i, const TypeLookup<T, 1, MODE> &lookup,
                                   const ClusterPos<T> &j)
{
  using S = TileShape<T>;
  unsigned mask = 0;
  UNROLLED (p, S::PARTS) {
    typename S::V delta[3];
    Lanes<T> reach_sq;
    lookup.fetch(j, p, &reach_sq);
    mask |= S::bits_of(hn::Le(i.separation(j, p, delta), reach_sq.v), p);
  }
  return mask;
}

// A cluster meets its own periodic images on both sides; only one of each two is listed.
HWY_INLINE bool lists_own_image(int image)
{
  for (; image; image /= 3)
    if (image % 3) return image % 3 == 1;
  return false;
}

using Group = SearchScratch::Group;

void start_column(const Grid &grid, int cluster, SearchScratch &scratch)
{
  std::vector<Candidate> &candidates = scratch.candidates;
  std::vector<Group> &groups = scratch.groups;
  scratch.column = grid.column_of(cluster);
  grid.candidates(scratch.column, candidates);
  groups.clear();
  std::size_t most_found = STEP;
  for (int n = 0; n < static_cast<int>(candidates.size()); n++) {
    Candidate &c = candidates[n];
    const int lowest = c.offset - c.reach, highest = c.offset + c.reach + grid.height_bins();
    if (!n || c.image != candidates[n - 1].image || c.ghost != candidates[n - 1].ghost)
      groups.push_back({n, n, lowest, highest});
    Group &group = groups.back();
    group = {group.begin, n + 1, std::min(group.lowest, lowest), std::max(group.highest, highest)};
    most_found += c.end - c.begin;
    // A thread can start far up a long column.
    if (c.end - c.begin > 8 * STEP)
      c.begin = static_cast<int>(std::lower_bound(grid.tops() + c.begin, grid.tops() + c.end,
                                                  grid.bottoms()[cluster] - c.offset - c.reach) -
                                 grid.tops());
  }
  if (scratch.found.size() < most_found) scratch.found.resize(most_found);
}

template <class T, Lookup MODE>
void search_block(const Grid &grid, const TileInput<T> &in, int first, int last,
                  SearchScratch &scratch)
{
  constexpr unsigned ABOVE_DIAGONAL = 0x08CE;
  BlockList &list = scratch.list;
  list.runs.clear();
  if (scratch.next_cluster != first) scratch.column = -1;
  scratch.next_cluster = last;
  TypeLookup<T, 1, MODE> lookup(*in.table);
  const ClusterPos<T> *pos = in.pos;
  const std::uint16_t *occupied = grid.occupied();
  std::size_t used = 0;

  for (int i = first; i < last; i++) {
    if (scratch.column < 0 || i == grid.column_end(scratch.column)) start_column(grid, i, scratch);
    lookup.start_cluster(pos[i]);
    const int bottom = grid.bottoms()[i], top = grid.tops()[i];
    const unsigned rows = (1U << hwy::PopCount(occupied[i])) - 1;

    for (const Group &group : scratch.groups) {
      if (top < group.lowest || bottom > group.highest) continue;
      const Candidate &leader = scratch.candidates[group.begin];
      const int lowest = lists_own_image(leader.image) ? i : i + 1;
      int *const found = scratch.found.data(), *found_end = found;
      for (int n = group.begin; n < group.end; n++)
        found_end = collect(grid, scratch.candidates[n], bottom, top, lowest, found_end);

      const std::size_t needed = used + (found_end - found) + 1;
      if (list.tiles.size() < needed) list.tiles.resize(2 * needed);
      Tile *const start = list.tiles.data() + used, *out = start;
      const RowPositions<T> here(pos[i], in.shift[leader.image]);
      const auto test = [&](int j, unsigned allowed) HWY_ATTR {
        const unsigned mask = pairs_in_reach(here, lookup, pos[j]) & occupied[j] & allowed;
        *out = {static_cast<std::uint32_t>(j), static_cast<std::uint16_t>(mask)};
        out += mask != 0;
      };
      if (!leader.image && !leader.ghost) test(i, rows & ABOVE_DIAGONAL);
      for (const int *j = found; j < found_end; j++) test(*j, rows);
      if (out == start) continue;
      used += out - start;
      list.runs.emplace_back() = {
          static_cast<std::uint32_t>(used), 0, 0, leader.image, 0, leader.ghost};
    }
    list.run_end[i - first] = static_cast<std::uint32_t>(list.runs.size());
  }
}

template <class T> SearchLoop<T> choose(const TypeTable<T> &table)
{
  switch (lookup_for(table)) {
    case Lookup::Uniform:
      return search_block<T, Lookup::Uniform>;
    case Lookup::Few:
      return search_block<T, Lookup::Few>;
    default:
      return search_block<T, Lookup::Many>;
  }
}

}    // namespace

SearchLoop<float> search_float(const TypeTable<float> &table)
{
  return choose(table);
}

SearchLoop<double> search_double(const TypeTable<double> &table)
{
  return choose(table);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(search_float);
HWY_EXPORT(search_double);

template <> SearchLoop<float> search_loop(const TypeTable<float> &table)
{
  return HWY_DYNAMIC_DISPATCH(search_float)(table);
}

template <> SearchLoop<double> search_loop(const TypeTable<double> &table)
{
  return HWY_DYNAMIC_DISPATCH(search_double)(table);
}

}    // namespace fuse::cpu
#endif
