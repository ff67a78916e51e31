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

// A value for each lane of a tile.
struct alignas(64) Spread {
  std::int32_t of[TILE];

  HWY_INLINE void set_rows(const Four &four)
  {
    UNROLLED (p, S::PARTS) hn::Store(S::rows(four.of, p), Tags(), of + p * S::W);
  }
  HWY_INLINE auto part(int p) const { return hn::Load(Tags(), of + p * S::W); }
};

// The special neighbors of the four atoms of a cluster.
class Partners {
 public:
  HWY_INLINE void load(const TileFilter &filter, int i)
  {
    const Links &links = *filter.links;
    const auto links_of = [&](int cluster, int a) {
      const int *index = filter.slots.index + cluster * CLUSTER;
      return &links.atoms[index[index[a] < 0 ? 0 : a]];
    };
    const AtomLinks *atoms[CLUSTER];
    const int last = filter.slots.count / CLUSTER - 1;
    count = 0;
    UNROLLED (a, CLUSTER) {
      atoms[a] = links_of(i, a);
      count = std::max(count, atoms[a]->nspecial);
      // They are in the host's order, so each would miss the cache twice.
      __builtin_prefetch(&links_of(std::min(i + 2, last), a)->nspecial);
      __builtin_prefetch(links.specials.data() + links_of(std::min(i + 1, last), a)->first_special);
    }
    if (count > static_cast<int>(partners.size())) partners.resize(count);
    UNROLLED (a, CLUSTER) {
      const int64 *own = links.specials.data() + atoms[a]->first_special;
      const int64 self = atoms[a]->tag * 4;
      int64 low = atoms[a]->tag, high = low;
      // An atom with fewer partners has itself, as a plain neighbor.
      for (int n = 0; n < count; n++) {
        const int64 entry = *(n < atoms[a]->nspecial ? own + n : &self);
        partners[n].tag.of[a] = static_cast<std::int32_t>(entry >> 2);
        partners[n].level.of[a] = static_cast<std::int32_t>(entry & 3);
        low = std::min(low, entry >> 2);
        high = std::max(high, entry >> 2);
      }
      // Shifted so that a signed comparison tests the range from both ends.
      lowest.of[a] = static_cast<std::int32_t>(low + INT32_MIN);
      range.of[a] = static_cast<std::int32_t>(std::min<int64>(high - low, UINT32_MAX) + INT32_MIN);
    }
  }

  // Apart from load(), since a vector cannot be read straight after its lanes were written.
  HWY_INLINE void spread()
  {
    from.set_rows(lowest);
    span.set_rows(range);
    for (int n = 0; n < count; n++) {
      partners[n].tags.set_rows(partners[n].tag);
      partners[n].levels.set_rows(partners[n].level);
    }
  }

  // Then it costs less to compare all tags than to guess wrong whether that is needed.
  bool are_few() const { return count <= 2; }

  // Partners have tags near an atom's own, so a range of tags rules out nearly every pair at once.
  // Comparing only the low 32 bits can only let more pairs through.
  HWY_INLINE unsigned suspects(const std::int32_t *theirs) const
  {
    unsigned outside = 0;
    UNROLLED (p, S::PARTS)
      outside |=
          bits(hn::Gt(hn::Sub(S::columns(theirs, p % S::SIDES), from.part(p)), span.part(p)), p);
    return ~outside;
  }

  // Adds the lanes that have equal tags to the masks of their levels.
  HWY_INLINE void match(const std::int32_t *theirs, unsigned *masks) const
  {
    hn::Vec<Tags> level[S::PARTS];
    UNROLLED (p, S::PARTS) level[p] = hn::Zero(Tags());
    for (int n = count - 1; n >= 0; n--)
      UNROLLED (p, S::PARTS)
        level[p] =
            hn::IfThenElse(hn::Eq(S::columns(theirs, p % S::SIDES), partners[n].tags.part(p)),
                           partners[n].levels.part(p), level[p]);
    unsigned odd = 0, high = 0;
    UNROLLED (p, S::PARTS) {
      odd |= bits(hn::TestBit(level[p], hn::Set(Tags(), 1)), p);
      high |= bits(hn::Gt(level[p], hn::Set(Tags(), 1)), p);
    }
    UNROLLED (n, 4) masks[n] |= (n & 1 ? odd : ~odd) & (n & 2 ? high : ~high);
  }

 private:
  static HWY_INLINE unsigned bits(hn::Mask<Tags> mask, int part)
  {
    return S::bits_of(hn::RebindMask(S::D(), mask), part);
  }

  // The nth of each atom.
  struct Partner {
    Spread tags, levels;
    Four tag, level;
  };

  int count = 0;
  std::vector<Partner> partners;
  Four lowest{}, range{};
  Spread from{}, span{};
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
  const bool has_rules = filter.links->has_rules, tags_decide = filter.tags_decide;
  unsigned keeps[4];
  UNROLLED (n, 4) keeps[n] = (filter.links->rules.dropped_levels >> n & 1) - 1;
  // The compiler would make branches of what it knows, and they are hard to predict.
  asm("" : "+m"(keeps));

  // One cluster's are fetched while the one before is at work.
  Partners both[2];
  both[first % 2].load(filter, first);
  const Tile *tile = in.tiles.data();
  Tile *next = out.tiles.data();
  std::uint32_t run = 0;
  for (int i = first; i < last; i++) {
    Partners &partners = both[i % 2];
    partners.spread();
    if (i + 1 < last) both[(i + 1) % 2].load(filter, i + 1);
    const bool tests_all = has_rules || (tags_decide && partners.are_few());
    for (; run < in.run_end[i - first]; run++) {
      const Run kind = in.runs[run];
      Tile *starts[4] = {next}, *ends[4] = {next};
      UNROLLED (n, 3) starts[n + 1] = ends[n + 1] = out.tiles.data() + (4 + n) * listed + n + 1;
      for (const Tile *const end = in.tiles.data() + kind.end; tile < end; tile++) {
        const std::int32_t *theirs = tags + std::size_t{tile->j} * CLUSTER;
        unsigned unsure = tests_all ? tile->mask : partners.suspects(theirs) & tile->mask;
        if (!unsure) {
          *ends[0]++ = *tile;
          continue;
        }
        unsigned masks[4] = {tile->mask & ~unsure};
        if (tags_decide) partners.match(theirs, masks);
        for (; unsure && !tags_decide; unsure &= unsure - 1) {
          const int lane = static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero32(unsure));
          const int found =
              filter.level(i * CLUSTER + lane / CLUSTER,
                           static_cast<int>(tile->j) * CLUSTER + lane % CLUSTER, kind.image);
          UNROLLED (n, 4) masks[n] |= unsigned{found == n} << lane;
        }
        UNROLLED (n, 4) {
          const unsigned kept = keeps[n] & masks[n] & tile->mask;
          *ends[n] = {tile->j, static_cast<std::uint16_t>(kept)};
          ends[n] += kept != 0;
        }
      }
      UNROLLED (n, 4) {
        if (ends[n] == starts[n]) continue;
        next = n ? std::copy(starts[n], ends[n], next) : ends[0];
        Run &made = out.runs.emplace_back(in.runs[run]);
        made.level = n;
        made.end = static_cast<std::uint32_t>(next - out.tiles.data());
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
