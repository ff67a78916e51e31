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

  HWY_INLINE ClusterSums()
  {
    FUSE_UNROLLED for (auto &part : own) FUSE_UNROLLED for (V &sum : part) sum = hn::Zero(D());
    FUSE_UNROLLED for (V &sum : terms) sum = hn::Zero(D());
  }

  // PLAIN runs have full weight and owned neighbors. They are nearly all.
  template <bool PLAIN>
  HWY_INLINE void add_run(const ForceInput<T> &in, const RowPositions<T> &here, const Table &table,
                          const Run &run, const Tile *tile, const Tile *end, T *HWY_RESTRICT wide)
  {
    const ClusterPos<T> *HWY_RESTRICT pos = in.tiles.pos;
    const V to_rsq = Lanes<T>::all(in.scales.to_rsq()).v;
    const V weight = Lanes<T>::all(in.special_weight[run.level]).v;
    const V share = Lanes<T>::all(run.ghost ? 0.5 : 1.0).v;
    const bool reacts = PLAIN || !run.ghost;

    for (; tile < end; tile++) {
      const ClusterPos<T> &j = pos[tile->j];
      T *theirs = wide + std::size_t{tile->j} * (ROWS * WIDE<T>);
      const unsigned mask = tile->mask;
      V reaction[S::SIDES][ROWS];
      FUSE_UNROLLED for (int s = 0; s < S::SIDES; s++) FUSE_UNROLLED for (int r = 0; r < ROWS; r++)
          reaction[s][r] = reacts ? hn::Load(D(), theirs + r * WIDE<T> + s * S::W) : hn::Zero(D());

      FUSE_UNROLLED for (int p = 0; p < S::PARTS; p++)
      {
        V delta[3];
        Lanes<T> fields[FIELDS];
        table.fetch(j, p, fields);
        const V distance_sq = here.separation(j, p, delta);
        const auto active = hn::And(S::mask_of(mask, p), hn::Lt(distance_sq, fields[0].v));
        const V rsq = std::is_same_v<T, float> ? hn::Mul(distance_sq, to_rsq) : distance_sq;
        const auto term = Formula::apply({rsq}, as_struct<typename Formula::Coeff>(fields + 1));
        const V fpair =
            hn::IfThenElseZero(active, PLAIN ? term.fpair.v : hn::Mul(term.fpair.v, weight));
        V *back = reaction[p % S::SIDES];
        FUSE_UNROLLED for (int k = 0; k < 3; k++)
        {
          own[p][k] = hn::MulAdd(fpair, delta[k], own[p][k]);
          back[k] = hn::NegMulAdd(fpair, delta[k], back[k]);
        }

        if constexpr (TALLY != Tally::None) {
          V value[TERMS];
          value[0] =
              hn::IfThenElseZero(active, PLAIN ? term.energy.v : hn::Mul(term.energy.v, weight));
          FUSE_UNROLLED for (int n = 0; n < 6; n++) value[1 + n] =
              hn::Mul(hn::Mul(fpair, delta[FUSE_VIRIAL_A(n)]), delta[FUSE_VIRIAL_B(n)]);
          FUSE_UNROLLED for (int n = 0; n < TERMS; n++)
          {
            terms[n] = PLAIN ? hn::Add(terms[n], value[n]) : hn::MulAdd(value[n], share, terms[n]);
            if constexpr (TALLY == Tally::PerAtom) {
              own[p][FORCE_ROWS + n] = hn::Add(own[p][FORCE_ROWS + n], value[n]);
              back[FORCE_ROWS + n] = hn::Add(back[FORCE_ROWS + n], value[n]);
            }
          }
        }
      }

      if (reacts)
        FUSE_UNROLLED for (int s = 0; s < S::SIDES; s++)
            FUSE_UNROLLED for (int r = 0; r < ROWS; r++)
                hn::Store(reaction[s][r], D(), theirs + r * WIDE<T> + s * S::W);
    }
  }

  // Adds each row's total to a lane of the wide buffer that belongs to the row's atom.
  HWY_INLINE void store_own(T *mine) const
  {
    FUSE_UNROLLED for (int r = 0; r < ROWS; r++)
    {
      T *row = mine + r * WIDE<T>;
      if constexpr (S::W >= CLUSTER) {
        V total = hn::Load(D(), row);
        FUSE_UNROLLED for (int p = 0; p < S::PARTS; p++)
        {
          V sum = hn::Add(own[p][r], hn::Reverse2(D(), own[p][r]));
          sum = hn::Add(sum, hn::Reverse4(D(), sum));
          total = hn::Add(total, hn::IfThenElseZero(S::mask_of(0x8421, p), sum));
        }
        hn::Store(total, D(), row);
      } else {
        FUSE_UNROLLED for (int p = 0; p < S::PARTS; p++) row[p / S::SIDES] +=
            hn::GetLane(hn::SumOfLanes(D(), own[p][r]));
      }
    }
  }

  // Float holds the terms of one cluster only; longer sums are in double.
  HWY_INLINE void add_terms(hn::Vec<Lanes<double>::Tag> *sums) const
  {
    const Lanes<double>::Tag dd;
    FUSE_UNROLLED for (int n = 0; n < TERMS; n++)
    {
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

template <class T, class Formula, Lookup MODE, Tally TALLY>
void add_block(const ForceInput<T> &in, const BlockList &list, int first, int last, void *buffer,
               Totals &totals)
{
  using Sums = ClusterSums<T, Formula, MODE, TALLY>;
  const Lanes<double>::Tag dd;
  T *wide = static_cast<T *>(buffer);
  typename Sums::Table table(*in.tiles.table);
  hn::Vec<Lanes<double>::Tag> sums[ANSWER_ROWS - FORCE_ROWS];
  FUSE_UNROLLED for (auto &sum : sums) sum = hn::Zero(dd);

  const Tile *const tiles = list.tiles.data(), *tile = tiles;
  const Run *run = list.runs.data();
  for (int i = first; i < last; i++) {
    const ClusterPos<T> &cluster = in.tiles.pos[i];
    table.start_cluster(cluster);
    Sums own;
    for (const Run *runs_end = list.runs.data() + list.run_end[i - first]; run < runs_end; run++) {
      const RowPositions<T> here(cluster, in.tiles.shift[run->image]);
      const Tile *end = tiles + run->end;
      if (HWY_LIKELY(!run->level && !run->ghost))
        own.template add_run<true>(in, here, table, *run, tile, end, wide);
      else
        own.template add_run<false>(in, here, table, *run, tile, end, wide);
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
      FUSE_UNROLLED for (int a = 0; a < CLUSTER; a += N)
      {
        auto sum = hn::Load(dt, from + a);
        FUSE_UNROLLED for (int lane = CLUSTER; lane < WIDE<T>; lane += CLUSTER) sum =
            hn::Add(sum, hn::Load(dt, from + lane + a));
        const auto before = add ? hn::Load(dd, to + a) : hn::Zero(dd);
        if constexpr (std::is_same_v<T, float>)
          hn::Store(hn::MulAdd(hn::PromoteTo(dd, sum), scale, before), dd, to + a);
        else
          hn::Store(hn::MulAdd(sum, scale, before), dd, to + a);
      }
      FUSE_UNROLLED for (int lane = 0; lane < WIDE<T>; lane += TileShape<T>::W)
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
