#include "cpu/tile_filter.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_filter.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

using S = TileShape<float>;
using Tags = hn::Rebind<std::int32_t, S::D>;

struct alignas(16) Four {
  std::int32_t of[CLUSTER];
};

// The special neighbors of the four atoms of a cluster.
class Partners {
 public:
  HWY_INLINE void load(const TileFilter &filter, int i)
  {
    const Links &links = *filter.links;
    const AtomLinks *atoms[CLUSTER];
    count = 0;
    UNROLLED (a, CLUSTER) {
      const int *index = filter.slots.index + i * CLUSTER;
      atoms[a] = &links.atoms[index[index[a] < 0 ? 0 : a]];
      count = std::max(count, atoms[a]->nspecial);
    }
    if (count > static_cast<int>(tags.size())) {
      tags.resize(count);
      levels.resize(count);
    }
    UNROLLED (a, CLUSTER) {
      const int64 *own = links.specials.data() + atoms[a]->first_special;
      const int64 self = atoms[a]->tag * 4;
      int64 low = atoms[a]->tag, high = low;
      // An atom with fewer partners has itself, as a plain neighbor.
      for (int n = 0; n < count; n++) {
        const int64 entry = *(n < atoms[a]->nspecial ? own + n : &self);
        tags[n].of[a] = static_cast<std::int32_t>(entry >> 2);
        levels[n].of[a] = static_cast<std::int32_t>(entry & 3);
        low = std::min(low, entry >> 2);
        high = std::max(high, entry >> 2);
      }
      // Shifted so that a signed comparison tests the range from both ends.
      lowest.of[a] = static_cast<std::int32_t>(low + INT32_MIN);
      range.of[a] = static_cast<std::int32_t>(std::min<int64>(high - low, UINT32_MAX) + INT32_MIN);
    }
    UNROLLED (p, S::PARTS) {
      from[p] = S::rows(lowest.of, p);
      span[p] = S::rows(range.of, p);
    }
  }

  // Partners have tags near an atom's own, so a range of tags rules out nearly every pair at once.
  // Comparing only the low 32 bits can only let more pairs through.
  HWY_INLINE unsigned suspects(const std::int32_t *theirs) const
  {
    unsigned outside = 0;
    UNROLLED (p, S::PARTS)
      outside |= bits(hn::Gt(hn::Sub(S::columns(theirs, p % S::SIDES), from[p]), span[p]), p);
    return ~outside;
  }

  // Adds the lanes that have equal tags to the masks of their levels.
  HWY_INLINE void match(const std::int32_t *theirs, unsigned *masks) const
  {
    UNROLLED (p, S::PARTS) {
      auto level = hn::Zero(Tags());
      for (int n = count - 1; n >= 0; n--)
        level = hn::IfThenElse(hn::Eq(S::columns(theirs, p % S::SIDES), S::rows(tags[n].of, p)),
                               S::rows(levels[n].of, p), level);
      UNROLLED (n, 4) masks[n] |= bits(hn::Eq(level, hn::Set(Tags(), n)), p);
    }
  }

 private:
  static HWY_INLINE unsigned bits(hn::Mask<Tags> mask, int part)
  {
    return S::bits_of(hn::RebindMask(S::D(), mask), part);
  }

  int count = 0;
  std::vector<Four> tags, levels;
  Four lowest{}, range{};
  hn::Vec<Tags> from[S::PARTS], span[S::PARTS];
};

}    // namespace

void filter_block(const TileFilter &filter, const BlockList &in, int first, int last,
                  BlockList &out)
{
  out.runs.clear();
  const std::size_t listed = in.runs.empty() ? 0 : in.runs.back().end;
  // A tile can have pairs of every level. Those of a run's levels 1 to 3 wait past the end.
  if (out.tiles.size() < 7 * listed + 4) out.tiles.resize(8 * listed + 4);
  const std::int32_t *const tags = filter.tags.data();
  const bool has_rules = filter.links->has_rules;
  const unsigned dropped = filter.links->rules.dropped_levels;

  Partners partners;
  const Tile *tile = in.tiles.data();
  Tile *next = out.tiles.data();
  std::uint32_t run = 0;
  for (int i = first; i < last; i++) {
    partners.load(filter, i);
    for (; run < in.run_end[i - first]; run++) {
      Run kind = in.runs[run];
      Tile *starts[4] = {next}, *ends[4] = {next};
      UNROLLED (n, 3) starts[n + 1] = ends[n + 1] = out.tiles.data() + (4 + n) * listed + n + 1;
      for (const Tile *const end = in.tiles.data() + kind.end; tile < end; tile++) {
        const std::int32_t *theirs = tags + std::size_t{tile->j} * CLUSTER;
        unsigned unsure = has_rules ? tile->mask : partners.suspects(theirs) & tile->mask;
        if (!unsure) {
          *ends[0]++ = *tile;
          continue;
        }
        unsigned masks[4] = {tile->mask & ~unsure};
        if (filter.tags_decide) partners.match(theirs, masks);
        for (; unsure && !filter.tags_decide; unsure &= unsure - 1) {
          const int lane = static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero32(unsure));
          const int found =
              filter.level(i * CLUSTER + lane / CLUSTER,
                           static_cast<int>(tile->j) * CLUSTER + lane % CLUSTER, kind.image);
          if (found != FUSE_PAIR_DROPPED) masks[found] |= 1U << lane;
        }
        UNROLLED (n, 4) {
          const unsigned kept = dropped >> n & 1 ? 0 : masks[n] & tile->mask;
          *ends[n] = {tile->j, static_cast<std::uint16_t>(kept)};
          ends[n] += kept != 0;
        }
      }
      UNROLLED (n, 4) {
        if (ends[n] == starts[n]) continue;
        next = n ? std::copy(starts[n], ends[n], next) : ends[0];
        kind.level = n;
        kind.end = static_cast<std::uint32_t>(next - out.tiles.data());
        out.runs.push_back(kind);
      }
    }
    out.run_end[i - first] = static_cast<std::uint32_t>(out.runs.size());
  }
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(filter_block);

void TileFilter::prepare(const Links &all_links, const Grid::Slots &all_slots, const Frame &frame,
                         double reach)
{
  links = &all_links;
  slots = all_slots;
  image_shifts(frame, 1.0, shifts);
  tags.reserve(slots.count);
  int64 highest = 0;
  for (int s = 0; s < slots.count; s++) {
    const int64 tag = links->atoms[std::max(slots.index[s], 0)].tag;
    tags[s] = static_cast<std::int32_t>(tag);
    highest = std::max(highest, tag);
  }
  const double *half = links->rules.half_period;
  tags_decide = highest <= INT32_MAX && !links->has_rules &&
      reach * SEARCH_MARGIN < *std::min_element(half, half + 3);
}

int TileFilter::level(int i_slot, int j_slot, int image) const
{
  double delta[3];
  for (int k = 0; k < 3; k++) delta[k] = slots.x[k][i_slot] - slots.x[k][j_slot] - shifts[image][k];
  return pair_level(&links->rules, &links->atoms[slots.index[i_slot]],
                    &links->atoms[slots.index[j_slot]], links->specials.data(), delta);
}

void TileFilter::apply(const BlockList &in, int first, int last, BlockList &out) const
{
  HWY_DYNAMIC_DISPATCH(filter_block)(*this, in, first, last, out);
}

}    // namespace fuse::cpu
#endif
