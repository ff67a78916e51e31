// What the loops over tiles share: the sums of a cluster, and the walk over a block.
// Highway includes this file once for each instruction set, hence the toggled guard.

#if defined(FUSE_CPU_CLUSTER_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FUSE_CPU_CLUSTER_SUMS_INL_H
#undef FUSE_CPU_CLUSTER_SUMS_INL_H
#else
#define FUSE_CPU_CLUSTER_SUMS_INL_H
#endif

#include "cpu/lanes-inl.h"
#include "cpu/loops.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {

// In the wide buffer, lane n of a cluster's row belongs to its atom n % 4.
template <class T> constexpr int WIDE = std::max(TileShape<T>::W, CLUSTER);

// Adds the total of each row of a tile to a lane of the wide buffer that belongs to the row's atom.
template <class T> HWY_INLINE void add_row_totals(const typename TileShape<T>::V *parts, T *row)
{
  using S = TileShape<T>;
  const typename S::D d;
  if constexpr (S::W >= CLUSTER) {
    auto total = hn::Load(d, row);
    UNROLLED (p, S::PARTS) {
      auto sum = hn::Add(parts[p], hn::Reverse2(d, parts[p]));
      sum = hn::Add(sum, hn::Reverse4(d, sum));
      total = hn::Add(total, hn::IfThenElseZero(S::mask_of(0x8421, p), sum));
    }
    hn::Store(total, d, row);
  } else {
    UNROLLED (p, S::PARTS) row[p / S::SIDES] += hn::GetLane(hn::SumOfLanes(d, parts[p]));
  }
}

// The tiles of a run that can have a pair in one part. A fifth to a half of all have none.
template <class T>
HWY_INLINE std::pair<std::uint32_t, std::uint32_t> range_of_part(const Run &run,
                                                                 std::uint32_t start, int part)
{
  constexpr int W = TileShape<T>::W;
  return {part * W < TILE / 2 ? start : run.upper_start,
          (part + 1) * W > TILE / 2 ? run.end : run.lower_end};
}

// One part of a tile.
template <class T> struct Pairs {
  TileShape<T>::V delta[3], fpair, energy;
};

// The sums of one cluster i over its tiles, for each row of the wide buffer.
template <class T, int COUNT> class RowSums {
  using S = TileShape<T>;
  using D = S::D;
  using V = S::V;

 public:
  static constexpr int ROWS = COUNT, TERMS = ANSWER_ROWS - FORCE_ROWS;

  V own[S::PARTS][ROWS];
  V terms[TERMS];    // the energy and the virial

  HWY_INLINE RowSums()
  {
    UNROLLED (p, S::PARTS)
      UNROLLED (r, ROWS) own[p][r] = hn::Zero(D());
    UNROLLED (n, TERMS) terms[n] = hn::Zero(D());
  }

  HWY_INLINE void store_own(T *mine) const
  {
    UNROLLED (r, ROWS) {
      V parts[S::PARTS];
      UNROLLED (p, S::PARTS) parts[p] = own[p][r];
      add_row_totals(parts, mine + r * WIDE<T>);
    }
  }

  // Float holds the terms of one cluster only; longer sums are in double.
  HWY_INLINE void add_terms(hn::Vec<Lanes<double>::Tag> *sums) const
  {
    const Lanes<double>::Tag dd;
    UNROLLED (n, TERMS) {
      if constexpr (std::is_same_v<T, double>) {
        sums[n] = hn::Add(sums[n], terms[n]);
      } else {
#if HWY_TARGET == HWY_SCALAR
        const auto folded = terms[n];
#else
        const hn::Half<D> half;
        const auto folded = hn::Add(hn::LowerHalf(half, terms[n]), hn::UpperHalf(half, terms[n]));
#endif
        sums[n] = hn::Add(sums[n], hn::PromoteTo(dd, folded));
      }
    }
  }
};

// Those of forces along the lines between atoms.
template <class T, unsigned TOTALS>
class ClusterSums : public RowSums<T, (TOTALS & BY_ATOM) ? ANSWER_ROWS : FORCE_ROWS> {
  using S = TileShape<T>;
  using D = S::D;
  using V = S::V;
  using Rows = RowSums<T, (TOTALS & BY_ATOM) ? ANSWER_ROWS : FORCE_ROWS>;
  using Rows::own, Rows::terms, Rows::TERMS;

  static HWY_INLINE void add_pairs(const Pairs<T> &pairs, V *mine, V *back, V *totals)
  {
    V force[3];
    UNROLLED (k, 3) {
      force[k] = hn::Mul(pairs.fpair, pairs.delta[k]);
      // A virial needs the product itself, and keeps the multipliers busy enough.
      const bool fuses = !(TOTALS & OF_VIRIAL);
      mine[k] =
          fuses ? hn::MulAdd(pairs.fpair, pairs.delta[k], mine[k]) : hn::Add(mine[k], force[k]);
      back[k] =
          fuses ? hn::NegMulAdd(pairs.fpair, pairs.delta[k], back[k]) : hn::Sub(back[k], force[k]);
    }
    UNROLLED (n, TERMS) {
      if (!(TOTALS & (n ? OF_VIRIAL : OF_ENERGY))) continue;
      const V value = n ? hn::Mul(force[FUSE_VIRIAL_A(n - 1)], pairs.delta[FUSE_VIRIAL_B(n - 1)])
                        : pairs.energy;
      totals[n] = hn::Add(totals[n], value);
      if constexpr ((TOTALS & BY_ATOM) != 0) {
        mine[FORCE_ROWS + n] = hn::Add(mine[FORCE_ROWS + n], value);
        back[FORCE_ROWS + n] = hn::Add(back[FORCE_ROWS + n], value);
      }
    }
  }

 public:
  using Rows::ROWS;

  // An implicit one would not be compiled for this instruction set.
  HWY_INLINE ClusterSums() {}    // NOLINT(modernize-use-equals-default)

  // Adds one part of many tiles. `visit` gets a function of a cluster j and its Pairs. That cluster
  // takes the reaction unless it is a ghost.
  template <class Visit>
  HWY_INLINE void add_part(T *wide, int part, bool reacts, const Visit &visit)
  {
    // Copies, since those of the other parts need no registers meanwhile.
    V mine[ROWS], totals[TERMS];
    UNROLLED (r, ROWS) mine[r] = own[part][r];
    UNROLLED (n, TERMS) totals[n] = terms[n];
    T *const side = wide + part % S::SIDES * S::W;
    visit([&](std::size_t j, const Pairs<T> &pairs) FUSE_INLINED {
      T *HWY_RESTRICT theirs = side + j * (ROWS * WIDE<T>);
      V reaction[ROWS];
      UNROLLED (r, ROWS) reaction[r] = reacts ? hn::Load(D(), theirs + r * WIDE<T>) : hn::Zero(D());
      add_pairs(pairs, mine, reaction, totals);
      if (reacts)
        UNROLLED (r, ROWS) hn::Store(reaction[r], D(), theirs + r * WIDE<T>);
    });
    UNROLLED (r, ROWS) own[part][r] = mine[r];
    if (TOTALS)
      UNROLLED (n, TERMS) terms[n] = totals[n];
  }

  // Moments take the neighbors where they are, so this makes up for their image.
  HWY_INLINE void add_shift(const double *shift, double unit, double *virial) const
  {
    double force[3];
    UNROLLED (k, 3) {
      V total = own[0][k];
      UNROLLED (p, S::PARTS - 1) total = hn::Add(total, own[p + 1][k]);
      force[k] = unit * hn::GetLane(hn::SumOfLanes(D(), total));
    }
    UNROLLED (n, 6) virial[n] -= shift[FUSE_VIRIAL_A(n)] * force[FUSE_VIRIAL_B(n)];
  }
};

// Fetches cluster n's share of what the work after this block will miss in the cache. A block
// follows more streams than a core's own prefetcher does.
template <class T, int ROWS>
HWY_INLINE void look_ahead(const Lookahead &ahead, int n, const ClusterPos<T> *pos, const T *wide)
{
  constexpr std::size_t LINE = 64;
  const auto fetch = [](const void *start, std::size_t from, std::size_t to) {
    for (std::size_t at = from; at < to; at += LINE)
      __builtin_prefetch(static_cast<const char *>(start) + at, 0, 2);
  };
  const std::size_t cold = ahead.next->cold.size(),
                    tiles = ahead.next->tiles.size() * sizeof(Tile) / (BLOCK * LINE) + 1;
  for (std::size_t c = n * cold / BLOCK; c < (n + 1) * cold / BLOCK; c++) {
    const std::size_t j = ahead.next->cold[c];
    fetch(pos + j, 0, sizeof *pos);
    fetch(wide + j * ROWS * WIDE<T>, 0, sizeof(T) * ROWS * WIDE<T>);
  }
  fetch(ahead.next->tiles.data(), n * tiles * LINE, (n + 1) * tiles * LINE);
  for (int r = n % 2; r < ahead.nrows; r += 2) fetch(ahead.rows[r], n / 2 * LINE, n / 2 * LINE + 1);
}

// Has `tiles.add(i, runs, runs_end, first_tile, sums)` go over each cluster of a block.
template <class T, unsigned TOTALS, class Sums = ClusterSums<T, TOTALS>, class Tiles>
HWY_INLINE void walk_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead,
                           int first, int last, T *wide, double *totals, Tiles &tiles)
{
  const Lanes<double>::Tag dd;
  hn::Vec<Lanes<double>::Tag> sums[ANSWER_ROWS - FORCE_ROWS];
  UNROLLED (n, ANSWER_ROWS - FORCE_ROWS) sums[n] = hn::Zero(dd);

  constexpr bool CAN_SHIFT = std::is_same_v<Sums, ClusterSums<T, TOTALS>> && !(TOTALS & OF_VIRIAL);
  const bool by_image = CAN_SHIFT && in.shifts;
  const double force_unit = in.scales.to_virial() / in.scales.quantum;
  const Run *run = list.runs.data();
  std::uint32_t tile = 0;
  for (int i = first; i < last; i++) {
    if (ahead.next) look_ahead<T, Sums::ROWS>(ahead, i - first, in.tiles.pos, wide);
    for (const Run *const end = list.runs.data() + list.run_end[i - first]; run < end;) {
      const Run *stop = by_image ? run + 1 : end;
      while (stop < end && stop->image == run->image) stop++;
      Sums own;
      tiles.add(i, run, stop, tile, own);
      own.store_own(wide + static_cast<std::size_t>(i) * (Sums::ROWS * WIDE<T>) );
      if constexpr (TOTALS != 0) own.add_terms(sums);
      if constexpr (CAN_SHIFT)
        if (by_image && run->image)
          own.add_shift(in.shifts[run->image], force_unit, totals + SUM_VIRIAL);
      tile = stop[-1].end;
      run = stop;
    }
  }

  if constexpr (TOTALS != 0)
    for (int n = Tiles::KEEPS_ENERGY; n < ANSWER_ROWS - FORCE_ROWS; n++)
      totals[SUM_ENERGY + n] += list.share() * hn::GetLane(hn::SumOfLanes(dd, sums[n])) *
          (n ? in.scales.to_virial() : in.scales.energy);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
