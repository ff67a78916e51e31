#include "cpu/tile_filter.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace fuse::cpu {

void TileFilter::set_links(const Links &next, int owned)
{
  links = &next;
  by_index.clear();
  if (next.atoms.empty() || next.specials.empty()) return;

  // Ghosts can repeat a tag, so each hash leads to a chain of atoms, from the last to the first.
  const int count = static_cast<int>(next.atoms.size());
  int bits = 1;
  while (count >> bits) bits++;
  const auto hash = [bits](int64 tag) {
    return (static_cast<uint64>(tag) + static_cast<uint64>(tag >> bits) * 40503) &
        ((uint64{1} << bits) - 1);
  };
  const AtomLinks *const atoms = next.atoms.data();
  std::vector<int> last(std::size_t{1} << bits, -1), earlier(count);
  bool are_short = true;    // then a hash stands for one tag
  for (int a = 0; a < count; a++) {
    earlier[a] = std::exchange(last[hash(atoms[a].tag)], a);
    are_short &= atoms[a].tag >> bits == 0;
  }

  by_index.resize(next.specials.size() / 2 + 1);
  std::size_t used = 0;
  for (int a = 0; a < owned; a++)
    for (int n = atoms[a].first_special, end = n + atoms[a].nspecial; n < end; n++) {
      const int64 tag = next.specials[n] >> 2;
      const unsigned level = next.specials[n] & 3;
      const unsigned mask = next.rules.dropped_levels >> level & 1 ? 0 : level;
      for (int b = last[hash(tag)]; b >= 0; b = earlier[b]) {
        if (used == by_index.size()) by_index.resize(used + used / 8 + 1);
        by_index[used] = {static_cast<unsigned>(a), static_cast<unsigned>(b), mask};
        used += (b > a) & (are_short ? tag >> bits == 0 : atoms[b].tag == tag);
      }
    }
  by_index.resize(used);
}

void TileFilter::prepare(const Grid::Slots &all_slots, const int *slot_of, const Frame &frame,
                         double reach)
{
  slots = all_slots;
  image_shifts(frame, 1.0, shifts);
  const double *half = links->rules.half_period;
  pairs_decide = !links->has_rules && reach * SEARCH_MARGIN < *std::min_element(half, half + 3);

  const auto slots_of = [=](Special pair) {
    const unsigned a = slot_of[pair.a], b = slot_of[pair.b];
    return Special{std::min(a, b), std::max(a, b), pair.mask};
  };
  starts.assign(slots.count / CLUSTER + 1, 0);
  for (const Special pair : by_index) starts[slots_of(pair).a / CLUSTER]++;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  by_slot.resize(by_index.size());
  for (const Special pair : by_index) {
    const Special placed = slots_of(pair);
    by_slot[--starts[placed.a / CLUSTER]] = placed;
  }
}

// If a partner is listed twice, its first level comes last here, and is the one that counts.
void TileFilter::mark(int i, std::uint64_t *marks) const
{
  constexpr std::uint64_t EACH_MASK = 0x0001000100010001;
  for (std::uint32_t n = starts[i]; n < starts[i + 1]; n++) {
    const Special pair = by_slot[n];
    const unsigned row = pair.a % CLUSTER, column = pair.b % CLUSTER;
    const int j = pair.b / CLUSTER;
    // A cluster can meet its own image, with either atom in the row.
    const std::uint64_t lanes =
        1U << (row * CLUSTER + column) | unsigned{j == i} << (column * CLUSTER + row);
    marks[j] = (marks[j] & ~(lanes * EACH_MASK)) | lanes << pair.mask * TILE;
  }
}

// The marks of some lanes of a tile, by all the rules.
std::uint64_t TileFilter::mark_each(int i, Tile tile, int image, unsigned lanes) const
{
  std::uint64_t marks = 0;
  for (; lanes; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const std::size_t a = i * CLUSTER + lane / CLUSTER, b = tile.j * CLUSTER + lane % CLUSTER;
    double delta[3];
    for (int k = 0; k < 3; k++) delta[k] = slots.x[k][a] - slots.x[k][b] - shifts[image][k];
    const int level = pair_level(&links->rules, &links->atoms[slots.index[a]],
                                 &links->atoms[slots.index[b]], links->specials.data(), delta);
    marks |= std::uint64_t{level != 0} << (std::max(level, 0) * TILE + lane);
  }
  return marks;
}

void TileFilter::apply(const BlockList &in, int first, int last, Scratch &scratch) const
{
  BlockList &out = scratch.list;
  out.runs.clear();
  const std::size_t listed = in.runs.empty() ? 0 : in.runs.back().end;
  // A tile can have pairs of every level. Those of a run's levels 1 to 3 wait past the end.
  if (out.tiles.size() < 7 * listed + 4) out.tiles.resize(8 * listed + 4);
  scratch.marks.reserve(slots.count / CLUSTER);
  std::uint64_t *const all_marks = scratch.marks.data();
  const bool decided = pairs_decide, tests_all = links->has_rules;
  const auto any_of = [](std::uint64_t marks) {
    return static_cast<std::uint16_t>(marks | marks >> 16 | marks >> 32 | marks >> 48);
  };

  const Tile *tile = in.tiles.data();
  Tile *next = out.tiles.data();
  std::uint32_t run = 0;
  for (int i = first; i < last; i++) {
    mark(i, all_marks);
    for (; run < in.run_end[i - first]; run++) {
      const Run &kind = in.runs[run];
      const auto close_run = [&](std::uint8_t level) {
        Run &made = out.runs.emplace_back(kind);
        made.level = level;
        made.end = static_cast<std::uint32_t>(next - out.tiles.data());
      };
      Tile *const plain = next, *const waiting = out.tiles.data() + 4 * listed + 1;
      std::size_t counts[3] = {};
      for (const Tile *const end = in.tiles.data() + kind.end; tile < end; tile++) {
        Tile one = *tile;
        std::uint64_t marks = all_marks[one.j];
        if (!decided)
          marks = mark_each(i, one, kind.image, tests_all ? one.mask : one.mask & any_of(marks));
        if (marks >> TILE) {
          for (int n = 0; n < 3; n++) {
            const auto kept = static_cast<std::uint16_t>(marks >> (n + 1) * TILE & one.mask);
            waiting[n * (listed + 1) + counts[n]] = {one.j, kept};
            counts[n] += kept != 0;
          }
          marks = any_of(marks);
        }
        one.mask &= ~marks;
        *next = one;
        next += one.mask != 0;
      }
      if (next != plain) close_run(0);
      for (int n = 0; n < 3; n++) {
        if (!counts[n]) continue;
        next = std::copy_n(waiting + n * (listed + 1), counts[n], next);
        close_run(n + 1);
      }
    }
    for (std::uint32_t n = starts[i]; n < starts[i + 1]; n++) all_marks[by_slot[n].b / CLUSTER] = 0;
    out.run_end[i - first] = static_cast<std::uint32_t>(out.runs.size());
  }
}

}    // namespace fuse::cpu
