// The loop of every two-body potential on the CPU.
#include "cpu/loops.h"

#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_forces.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

constexpr int rows_for(Tally tally)
{
  return tally == Tally::PerAtom ? ANSWER_ROWS : FORCE_ROWS;
}

// In the wide buffer, lane n of a cluster's row belongs to its atom n % 4.
template <class T> constexpr int WIDE = std::max(TileShape<T>::W, CLUSTER);

// The sums of one cluster i over its runs.
template <class T, class Formula, Lookup MODE, Tally TALLY> class ClusterSums {
  using S = TileShape<T>;
  using D = typename S::D;
  using V = typename S::V;
  static constexpr int ROWS = rows_for(TALLY);
  static constexpr int TERMS = ANSWER_ROWS - FORCE_ROWS;

  V own[S::PARTS][ROWS];
  V terms[TERMS];    // the energy and the virial

 public:
  static constexpr int FIELDS = 1 + sizeof(typename Formula::Coeff) / sizeof(Lanes<T>);
  using Table = TypeLookup<T, FIELDS, MODE>;

  // What all tiles of a run share.
  struct Context {
    RowPositions<T> here;
    V to_rsq, weight, share;
    const Table &table;
    const ClusterPos<T> *pos;
    T *wide;
    bool ghost;
  };

 private:
  // One part of a tile.
  struct Pairs {
    V delta[3], fpair, energy;
  };

  template <bool PLAIN>
  static HWY_INLINE Pairs interact(const Context &run, const Tile &tile, int part)
  {
    Pairs pairs;
    const V distance_sq = run.here.separation(run.pos[tile.j], part, pairs.delta);
    Lanes<T> fields[FIELDS];
    run.table.fetch(run.pos[tile.j], part, fields);
    const auto active = hn::And(S::mask_of(tile.mask, part), hn::Lt(distance_sq, fields[0].v));
    const V rsq = std::is_same_v<T, float> ? hn::Mul(distance_sq, run.to_rsq) : distance_sq;
    const auto term = Formula::apply({rsq}, as_struct<typename Formula::Coeff>(fields + 1));
    pairs.fpair =
        hn::IfThenElseZero(active, PLAIN ? term.fpair.v : hn::Mul(term.fpair.v, run.weight));
    pairs.energy =
        hn::IfThenElseZero(active, PLAIN ? term.energy.v : hn::Mul(term.energy.v, run.weight));
    return pairs;
  }

  // `parts` gives the finished Pairs of each part.
  template <bool PLAIN, class Parts>
  HWY_INLINE void accumulate(const Context &run, const Tile &tile, const Parts &parts)
  {
    const bool reacts = PLAIN || !run.ghost;
    T *HWY_RESTRICT theirs = run.wide + std::size_t{tile.j} * (ROWS * WIDE<T>);
    V reaction[S::SIDES][ROWS];
    UNROLLED (s, S::SIDES)
      UNROLLED (r, ROWS)
        reaction[s][r] = reacts ? hn::Load(D(), theirs + r * WIDE<T> + s * S::W) : hn::Zero(D());

    UNROLLED (p, S::PARTS) {
      const Pairs pairs = parts(p);
      V *back = reaction[p % S::SIDES];
      UNROLLED (k, 3) {
        own[p][k] = hn::MulAdd(pairs.fpair, pairs.delta[k], own[p][k]);
        back[k] = hn::NegMulAdd(pairs.fpair, pairs.delta[k], back[k]);
      }
      if constexpr (TALLY != Tally::None) {
        UNROLLED (n, TERMS) {
          if (n == 0 && TALLY == Tally::Virial) continue;
          const V value = n ? hn::Mul(hn::Mul(pairs.fpair, pairs.delta[FUSE_VIRIAL_A(n - 1)]),
                                      pairs.delta[FUSE_VIRIAL_B(n - 1)])
                            : pairs.energy;
          terms[n] = PLAIN ? hn::Add(terms[n], value) : hn::MulAdd(value, run.share, terms[n]);
          if constexpr (TALLY == Tally::PerAtom) {
            own[p][FORCE_ROWS + n] = hn::Add(own[p][FORCE_ROWS + n], value);
            back[FORCE_ROWS + n] = hn::Add(back[FORCE_ROWS + n], value);
          }
        }
      }
    }

    if (!reacts) return;
    UNROLLED (s, S::SIDES)
      UNROLLED (r, ROWS) hn::Store(reaction[s][r], D(), theirs + r * WIDE<T> + s * S::W);
  }

  struct Finished {
    const Pairs &pairs;
    HWY_INLINE Pairs operator()(int) const { return pairs; }
  };

  template <bool PLAIN> struct OnDemand {
    const Context &run;
    const Tile tile;
    HWY_INLINE Pairs operator()(int part) const { return interact<PLAIN>(run, tile, part); }
  };

 public:
  HWY_INLINE ClusterSums()
  {
    UNROLLED (p, S::PARTS)
      UNROLLED (r, ROWS) own[p][r] = hn::Zero(D());
    UNROLLED (n, TERMS) terms[n] = hn::Zero(D());
  }

  // PLAIN runs have full weight and owned neighbors. They are nearly all. A run is never empty.
  template <bool PLAIN>
  HWY_INLINE void add_run(const Context &run, const Tile *tile, const Tile *end)
  {
    if constexpr (S::PARTS == 1 && TALLY != Tally::PerAtom) {
      // A tile is one long chain of dependent operations, longer than a core looks ahead, so
      // the next one is started before this one is added up.
      Pairs ready = interact<PLAIN>(run, tile[0], 0);
      for (; tile + 1 < end; tile++) {
        const Pairs next = interact<PLAIN>(run, tile[1], 0);
        accumulate<PLAIN>(run, tile[0], Finished{ready});
        ready = next;
      }
      accumulate<PLAIN>(run, *tile, Finished{ready});
    } else {
      for (; tile < end; tile++) accumulate<PLAIN>(run, *tile, OnDemand<PLAIN>{run, *tile});
    }
  }

  // Adds each row's total to a lane of the wide buffer that belongs to the row's atom.
  HWY_INLINE void store_own(T *mine) const
  {
    UNROLLED (r, ROWS) {
      T *row = mine + r * WIDE<T>;
      if constexpr (S::W >= CLUSTER) {
        V total = hn::Load(D(), row);
        UNROLLED (p, S::PARTS) {
          V sum = hn::Add(own[p][r], hn::Reverse2(D(), own[p][r]));
          sum = hn::Add(sum, hn::Reverse4(D(), sum));
          total = hn::Add(total, hn::IfThenElseZero(S::mask_of(0x8421, p), sum));
        }
        hn::Store(total, D(), row);
      } else {
        UNROLLED (p, S::PARTS) row[p / S::SIDES] += hn::GetLane(hn::SumOfLanes(D(), own[p][r]));
      }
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

template <class T, class Formula, Lookup MODE, Tally TALLY>
void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead, int first,
               int last, void *buffer, double *totals)
{
  using Sums = ClusterSums<T, Formula, MODE, TALLY>;
  const Lanes<double>::Tag dd;
  T *wide = static_cast<T *>(buffer);
  typename Sums::Table table(*in.tiles.table);
  hn::Vec<Lanes<double>::Tag> sums[ANSWER_ROWS - FORCE_ROWS];
  UNROLLED (n, ANSWER_ROWS - FORCE_ROWS) sums[n] = hn::Zero(dd);

  const auto to_rsq = Lanes<T>::all(in.scales.to_rsq()).v;
  const Tile *const tiles = list.tiles.data(), *tile = tiles;
  const Run *run = list.runs.data();
  for (int i = first; i < last; i++) {
    const ClusterPos<T> &cluster = in.tiles.pos[i];
    if (ahead.next) look_ahead<T, rows_for(TALLY)>(ahead, i - first, in.tiles.pos, wide);
    if (run == list.runs.data() + list.run_end[i - first]) continue;
    table.start_cluster(cluster);
    Sums own;
    for (const Run *runs_end = list.runs.data() + list.run_end[i - first]; run < runs_end; run++) {
      const typename Sums::Context context{{cluster, in.tiles.shift[run->image]},
                                           to_rsq,
                                           Lanes<T>::all(in.special_weight[run->level]).v,
                                           Lanes<T>::all(run->ghost ? 0.5 : 1.0).v,
                                           table,
                                           in.tiles.pos,
                                           wide,
                                           run->ghost};
      const Tile *end = tiles + run->end;
      if (HWY_LIKELY(!run->level && !run->ghost))
        own.template add_run<true>(context, tile, end);
      else
        own.template add_run<false>(context, tile, end);
      tile = end;
    }
    own.store_own(wide + static_cast<std::size_t>(i) * (rows_for(TALLY) * WIDE<T>) );
    if constexpr (TALLY != Tally::None) own.add_terms(sums);
  }

  if constexpr (TALLY != Tally::None)
    for (int n = 0; n < ANSWER_ROWS - FORCE_ROWS; n++)
      totals[SUM_ENERGY + n] +=
          hn::GetLane(hn::SumOfLanes(dd, sums[n])) * (n ? in.scales.to_virial() : in.scales.energy);
}

template <class T, int ROWS>
void drain(const Scales &scales, void *buffer, int first, int last, double *const *rows, bool add)
{
  const hn::CappedTag<double, CLUSTER> dd;
  const hn::Rebind<T, decltype(dd)> dt;
  constexpr int N = static_cast<int>(hn::MaxLanes(decltype(dd)()));
  T *const start = static_cast<T *>(buffer) + static_cast<std::size_t>(first) * (ROWS * WIDE<T>);

  for (int r = 0; r < ROWS; r++) {
    // Each atom of a pair takes half of its energy and virial.
    const auto scale = hn::Set(dd,
                               r < FORCE_ROWS        ? scales.to_force()
                                   : r == ROW_ENERGY ? 0.5 * scales.energy
                                                     : 0.5 * scales.to_virial());
    T *from = start + r * WIDE<T>;
    double *to = rows[r];
    for (int i = first; i < last; i++, from += ROWS * WIDE<T>, to += CLUSTER) {
      for (int a = 0; a < CLUSTER; a += N) {
        auto sum = hn::Load(dt, from + a);
        for (int lane = CLUSTER; lane < WIDE<T>; lane += CLUSTER)
          sum = hn::Add(sum, hn::Load(dt, from + lane + a));
        const auto before = add ? hn::Load(dd, to + a) : hn::Zero(dd);
        if constexpr (std::is_same_v<T, float>)
          hn::Store(hn::MulAdd(hn::PromoteTo(dd, sum), scale, before), dd, to + a);
        else
          hn::Store(hn::MulAdd(sum, scale, before), dd, to + a);
      }
      for (int lane = 0; lane < WIDE<T>; lane += TileShape<T>::W)
        hn::Store(hn::Zero(typename TileShape<T>::D()), typename TileShape<T>::D(), from + lane);
    }
  }
}

template <class T, class Formula, Tally TALLY> ForceLoops<T> choose_lookup(Lookup lookup)
{
  constexpr auto DRAIN = drain<T, rows_for(TALLY)>;
  // Per-atom tallies are rare, and one variant of them keeps the library small.
  if constexpr (TALLY != Tally::PerAtom) {
    if (lookup == Lookup::Uniform) return {add_block<T, Formula, Lookup::Uniform, TALLY>, DRAIN};
    if (lookup == Lookup::Few) return {add_block<T, Formula, Lookup::Few, TALLY>, DRAIN};
  }
  return {add_block<T, Formula, Lookup::Many, TALLY>, DRAIN};
}

template <class T, class Formula> ForceLoops<T> choose_tally(Lookup lookup, Tally tally)
{
  if (tally == Tally::None) return choose_lookup<T, Formula, Tally::None>(lookup);
  if (tally == Tally::Virial) return choose_lookup<T, Formula, Tally::Virial>(lookup);
  if (tally == Tally::Global) return choose_lookup<T, Formula, Tally::Global>(lookup);
  return choose_lookup<T, Formula, Tally::PerAtom>(lookup);
}

#define FUSE_FORMULA_TYPE(name)                                    \
  template <class T> struct name##_formula {                       \
    using Coeff = typename Formulas<Lanes<T>>::name##_coeff;       \
    static HWY_INLINE auto apply(Lanes<T> rsq, const Coeff &coeff) \
    {                                                              \
      return Formulas<Lanes<T>>::name(rsq, coeff);                 \
    }                                                              \
  };
FUSE_POTENTIALS(FUSE_FORMULA_TYPE)
#undef FUSE_FORMULA_TYPE

template <class T>
ForceLoops<T> choose(const std::string &formula, const TypeTable<T> &table, Tally tally)
{
#define FUSE_TRY_FORMULA(name) \
  if (formula == #name) return choose_tally<T, name##_formula<T>>(lookup_for(table), tally);
  FUSE_POTENTIALS(FUSE_TRY_FORMULA)
#undef FUSE_TRY_FORMULA
  throw std::runtime_error("unknown formula " + formula);
}

}    // namespace

ForceLoops<float> forces_float(const std::string &formula, const TypeTable<float> &table,
                               Tally tally)
{
  return choose(formula, table, tally);
}

ForceLoops<double> forces_double(const std::string &formula, const TypeTable<double> &table,
                                 Tally tally)
{
  return choose(formula, table, tally);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(forces_float);
HWY_EXPORT(forces_double);

template <>
ForceLoops<float> force_loops(const std::string &formula, const TypeTable<float> &table,
                              Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(forces_float)(formula, table, tally);
}

template <>
ForceLoops<double> force_loops(const std::string &formula, const TypeTable<double> &table,
                               Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(forces_double)(formula, table, tally);
}

}    // namespace fuse::cpu
#endif
