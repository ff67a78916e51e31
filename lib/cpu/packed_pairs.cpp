// Costly formulas on the CPU. About a quarter of the pairs of a batch are within the cutoff, so
// those are packed into full vectors, and their results are spread over the tiles again.

#include "cpu/loops.h"

#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/packed_pairs.cpp"
#include <hwy/foreach_target.h>

#include "cpu/packing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

template <class T> struct Packed {
  static constexpr int ROOM = PACKED_ROOM<T>;
  HWY_ALIGN T distance_sq[ROOM], first[ROOM], second[ROOM];    // the last two go in and come out
  HWY_ALIGN Int<T> types[ROOM];                                // a record of the table
  std::size_t count;
};

// With SLOPES, `first` and `second` get the arguments of eam().
template <class T, bool UNIFORM, bool SLOPES>
HWY_NOINLINE void pack(const ForceInput<T> &in, int i, const TileBatch<T> &batch, Packed<T> &out)
{
  using S = TileShape<T>;
  const typename S::D d;
  const IntTag<T> di;
  const ClusterPos<T> *const pos = in.tiles.pos;
  const Tile *const tiles = batch.tiles;
  const T *const slopes = in.slopes;
  HWY_ALIGN Int<T> starts[CLUSTER];
  UNROLLED (a, CLUSTER) starts[a] = pos[i].type[a] * in.tiles.table->ntypes;
  typename S::V own_slope[S::PARTS];
  hn::Vec<IntTag<T>> own_start[S::PARTS];
  UNROLLED (p, S::PARTS) {
    if (SLOPES) own_slope[p] = S::rows(slopes + i * CLUSTER, p);
    if (!UNIFORM) own_start[p] = S::rows(starts, p);
  }

  out.count = for_each_live_part(
      batch, [&](std::size_t t, int p, unsigned bits, std::size_t at) FUSE_INLINED {
        const std::size_t j = tiles[t].j;
        compress<T>(hn::Load(d, batch.distance_sq[t] + p * S::W), bits, out.distance_sq + at);
        if constexpr (!UNIFORM)
          compress<T>(hn::Add(own_start[p], S::columns(pos[j].type, p % S::SIDES)), bits,
                      out.types + at);
        if constexpr (SLOPES) {
          const auto theirs = S::columns(slopes + j * CLUSTER, p % S::SIDES);
          compress<T>(UNIFORM ? hn::Add(own_slope[p], theirs) : own_slope[p], bits, out.first + at);
          if (!UNIFORM) compress<T>(theirs, bits, out.second + at);
        }
      });
  // The last vector is filled up with pairs at the cutoff.
  hn::StoreU(hn::Set(d, in.longest_cutsq), d, out.distance_sq + out.count);
  if (!UNIFORM) hn::StoreU(hn::Zero(di), di, out.types + out.count);
  if (SLOPES) hn::StoreU(hn::Zero(d), d, out.first + out.count);
  if (SLOPES && !UNIFORM) hn::StoreU(hn::Zero(d), d, out.second + out.count);
}

// Sets one term of each live tile, and returns their sum if that is wanted.
template <class T, bool WEIGHS, bool SUMS_UP>
HWY_NOINLINE double unpack(const T *values, const T *weights, const TileBatch<T> &batch,
                           T (*terms)[TILE])
{
  using S = TileShape<T>;
  const typename S::D d;
  auto total = hn::Zero(d);
  for_each_live_part(batch, [&](std::size_t t, int p, unsigned bits, std::size_t at) FUSE_INLINED {
    const T weight = WEIGHS ? weights[batch.level[t]] : T{1};
    // Atoms that a bond excludes can be so close that float overflows.
    const auto term = hn::Mul(hn::Set(d, weight), expand(values + at, weight != 0 ? bits : 0));
    hn::Store(term, d, terms[t] + p * S::W);
    total = hn::Add(total, term);
  });
  return SUMS_UP ? hn::GetLane(hn::SumOfLanes(d, total)) : 0.0;
}

// For whole numbers from 0 to 2^31. A general conversion of doubles takes 30 instructions in AVX2.
template <class T> HWY_INLINE auto as_index(Lanes<T> whole)
{
  const IntTag<T> di;
  if constexpr (Lanes<T>::IS_FLOAT)
    return hn::ConvertTo(di, whole.v);
  else
    return hn::And(hn::BitCast(di, (whole + Lanes<T>::all(FUSE_ROUNDER)).v),
                   hn::Set(di, INT32_MAX));
}

template <class T> struct PlainCurves {
  const T *knots;
};

template <class T>
HWY_INLINE void load_knot(PlainCurves<T> curves, Lanes<T> first, Lanes<T> step, Lanes<T> *four)
{
  load_records_at<T, 4>(curves.knots, as_index(first + step), four);
}

// The way from a distance to its knot is a long chain of operations, which would leave the processor
// idle. So a formula with curves runs twice: first only to note its knots, and then to read them.
// With UNIFORM, all lanes have the same curves, and one note serves them all.
template <class T, bool UNIFORM> struct KnotNotes {
  HWY_ALIGN Int<T> places[UNIFORM ? 1 : 3][Packed<T>::ROOM];
};

template <class T, bool UNIFORM, bool READS> struct NotedCurves {
  const T *knots;
  KnotNotes<T, UNIFORM> *notes;
  std::size_t at;
  int *calls;
};

template <class T, bool UNIFORM, bool READS>
HWY_INLINE void load_knot(NotedCurves<T, UNIFORM, READS> curves, Lanes<T> first, Lanes<T> step,
                          Lanes<T> *four)
{
  const int call = (*curves.calls)++;
  Int<T> *const noted = curves.notes->places[UNIFORM ? 0 : call] + curves.at;
  if constexpr (READS) {
    const T *const start =
        curves.knots + (UNIFORM ? 4 * static_cast<std::ptrdiff_t>(hn::GetLane(first.v)) : 0);
    load_records<T, 4>(
        [&](int lane) { return start + static_cast<std::make_unsigned_t<Int<T>>>(noted[lane]); },
        four);
  } else {
    const Lanes<T> knot = UNIFORM ? step : first + step;
    if (!UNIFORM || !call) hn::Store(hn::ShiftLeft<2>(as_index(knot)), IntTag<T>(), noted);
    UNROLLED (n, 4) four[n] = step;
  }
}

// A table's records as a formula's coefficients.
template <class T, class Coeff, int SHARED, bool UNIFORM> class Coefficients {
  using Real = Lanes<T>;
  static constexpr int FIELDS = 1 + sizeof(Coeff) / sizeof(Real) - SHARED;
  const Records<T, FIELDS, UNIFORM> records;
  Real shared[SHARED + 1];

 public:
  HWY_INLINE explicit Coefficients(const TypeTable<T> &table) : records(table)
  {
    UNROLLED (n, SHARED) shared[n] = Real::all(table.shared[n]);
  }
  HWY_INLINE Coeff at(const Int<T> *types, Real &cutsq) const
  {
    Real fields[FIELDS + SHARED];
    records.fetch(UNIFORM ? hn::Zero(IntTag<T>()) : hn::Load(IntTag<T>(), types), fields);
    UNROLLED (n, SHARED) fields[FIELDS + n] = shared[n];
    cutsq = fields[0];
    return as_struct<Coeff>(fields + 1);
  }
};

// Calls visit(at, rsq, coefficients, is_within) for each vector of packed pairs.
template <class T, class Formula, bool UNIFORM, class Visit>
HWY_INLINE void for_each_vector(const ForceInput<T> &in, const Packed<T> &packed,
                                const Visit &visit)
{
  using Real = Lanes<T>;
  const Coefficients<T, typename Formula::Coeff, Formula::SHARED, UNIFORM> all(*in.tiles.table);
  const Real to_rsq = Real::all(in.to_rsq);
  for (std::size_t at = 0, count = packed.count; at < count; at += TileShape<T>::W) {
    const Real distance_sq{hn::Load(typename Real::Tag(), packed.distance_sq + at)};
    Real cutsq;
    const auto c = all.at(packed.types + at, cutsq);
    visit(at, Real::IS_FLOAT ? distance_sq * to_rsq : distance_sq, c, distance_sq < cutsq);
  }
}

// Calls use(at, formula(at, rsq, coefficients, curves), is_within) for each vector.
template <class T, class Side, bool UNIFORM, class Formula, class Use>
HWY_INLINE void run_with_curves(const ForceInput<T> &in, const Packed<T> &packed,
                                const Formula &formula, const Use &use)
{
  KnotNotes<T, UNIFORM> notes;
  const T *const knots = in.curves;
  for_each_vector<T, Side, UNIFORM>(
      in, packed, [&](std::size_t at, Lanes<T> rsq, const auto &c, auto) FUSE_INLINED {
        int calls = 0;
        formula(at, rsq, c, NotedCurves<T, UNIFORM, false>{knots, &notes, at, &calls});
      });
  for_each_vector<T, Side, UNIFORM>(
      in, packed, [&](std::size_t at, Lanes<T> rsq, const auto &c, auto is_within) FUSE_INLINED {
        int calls = 0;
        use(at, formula(at, rsq, c, NotedCurves<T, UNIFORM, true>{knots, &notes, at, &calls}),
            is_within);
      });
}

#define FUSE_PACKED_TYPE(name, shared)                                         \
  template <class T> struct name##_side {                                      \
    using Coeff = typename Formulas<Lanes<T>>::name##_coeff;                   \
    static constexpr int SHARED = shared;                                      \
    template <class... Args> static HWY_INLINE auto apply(const Args &...args) \
    {                                                                          \
      return Formulas<Lanes<T>>::name(args...);                                \
    }                                                                          \
  };
FUSE_PACKED_VDW_PARTS(FUSE_PACKED_TYPE)
FUSE_PACKED_TYPE(table, 0)
FUSE_PACKED_TYPE(eam, 5)
#undef FUSE_PACKED_TYPE

template <class T, class Formula, bool UNIFORM, bool ENERGY>
double add_packed(const ForceInput<T> &in, int i, TileBatch<T> &batch)
{
  using Real = Lanes<T>;
  const typename Real::Tag d;
  constexpr bool EMBEDS = std::is_same_v<Formula, eam_side<T>>;
  Packed<T> packed;
  pack<T, UNIFORM, EMBEDS>(in, i, batch, packed);

  const auto keep = [&](std::size_t at, const auto &term, auto is_within) FUSE_INLINED {
    hn::Store(hn::IfThenElseZero(is_within, term.fpair.v), d, packed.first + at);
    if (ENERGY) hn::Store(hn::IfThenElseZero(is_within, term.energy.v), d, packed.second + at);
  };
  if constexpr (EMBEDS) {
    run_with_curves<T, Formula, UNIFORM>(
        in, packed,
        [&](std::size_t at, Real rsq, const auto &c, auto curves) FUSE_INLINED {
          const Real first{hn::Load(d, packed.first + at)};
          return Formula::apply(rsq, first, UNIFORM ? first : Real{hn::Load(d, packed.second + at)},
                                UNIFORM, c, curves);
        },
        keep);
  } else if constexpr (std::is_same_v<Formula, table_side<T>>) {
    run_with_curves<T, Formula, UNIFORM>(
        in, packed,
        [&](std::size_t, Real rsq, const auto &c, auto curves) FUSE_INLINED {
          if (!hn::AllFalse(d, rsq < c.innersq)) *in.is_off_curve = true;
          return Formula::apply(rsq, c, curves);
        },
        keep);
  } else {
    for_each_vector<T, Formula, UNIFORM>(
        in, packed, [&](std::size_t at, Real rsq, const auto &c, auto is_within) FUSE_INLINED {
          keep(at, Formula::apply(rsq, c), is_within);
        });
  }

  // The weights of an embedding are all 1.
  unpack<T, !EMBEDS, false>(packed.first, in.weights[VDW], batch, batch.fpair);
  return ENERGY ? unpack<T, !EMBEDS, true>(packed.second, in.weights[VDW], batch, batch.energy)
                : 0.0;
}

template <class T, bool UNIFORM>
HWY_INLINE void add_batch_densities(const ForceInput<T> &in, int i, const TileBatch<T> &batch,
                                    bool reacts, T *wide)
{
  using S = TileShape<T>;
  const typename S::D d;
  const Tile *const tiles = batch.tiles;
  Packed<T> packed;
  pack<T, UNIFORM, false>(in, i, batch, packed);
  run_with_curves<T, eam_side<T>, UNIFORM>(
      in, packed,
      [](std::size_t, Lanes<T> rsq, const auto &c, auto curves)
          FUSE_INLINED { return Formulas<Lanes<T>>::eam_densities(rsq, UNIFORM, c, curves); },
      [&](std::size_t at, const auto &found, auto is_within) FUSE_INLINED {
        hn::Store(hn::IfThenElseZero(is_within, found.at_i.v), d, packed.first + at);
        if (!UNIFORM) hn::Store(hn::IfThenElseZero(is_within, found.at_j.v), d, packed.second + at);
      });

  typename S::V own[S::PARTS];
  UNROLLED (p, S::PARTS) own[p] = hn::Zero(d);
  for_each_live_part(batch, [&](std::size_t t, int p, unsigned bits, std::size_t at) FUSE_INLINED {
    const auto at_i = expand(packed.first + at, bits);
    own[p] = hn::Add(own[p], at_i);
    if (!reacts) return;
    T *const theirs = wide + std::size_t{tiles[t].j} * WIDE<T> + p % S::SIDES * S::W;
    hn::Store(hn::Add(hn::Load(d, theirs), UNIFORM ? at_i : expand(packed.second + at, bits)), d,
              theirs);
  });
  add_row_totals(own, wide + static_cast<std::size_t>(i) * WIDE<T>);
}

template <class T, bool UNIFORM>
void add_densities(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead,
                   int first, int last, void *buffer, double *)
{
  T *const wide = static_cast<T *>(buffer);
  Batches<T> batches(in, list);
  const Run *run = list.runs.data();
  std::uint32_t tile = 0;
  for (int i = first; i < last; i++) {
    if (ahead.next) look_ahead<T, 1>(ahead, i - first, in.tiles.pos, wide);
    const Run *const end = list.runs.data() + list.run_end[i - first];
    if (run == end) continue;
    const bool reacts = !run->ghost;
    while (batches.fill(i, run, end, tile))
      add_batch_densities<T, UNIFORM>(in, i, batches.batch, reacts, wide);
  }
}

template <class T>
void embed(const ForceInput<T> &in, const int *types, int slots, double *densities, T *slopes,
           double *energies)
{
  using Real = Lanes<T>;
  const typename Real::Tag d;
  const Coefficients<T, typename eam_side<T>::Coeff, eam_side<T>::SHARED, false> all(
      *in.tiles.table);
  HWY_ALIGN T values[BLOCK_SLOTS] = {}, found[BLOCK_SLOTS];
  HWY_ALIGN Int<T> records[BLOCK_SLOTS] = {};
  const int diagonal = in.tiles.table->ntypes + 1;
  for (int s = 0; s < slots; s++) {
    values[s] = static_cast<T>(densities[s]);
    records[s] = static_cast<Int<T>>(types[s]) * diagonal;
  }
  for (int s = 0; s < slots; s += TileShape<T>::W) {
    Real cutsq;
    const auto c = all.at(records + s, cutsq);
    const Real density{hn::Load(d, values + s)};
    const auto embedding = Formulas<Real>::eam_embedding(density, c, PlainCurves<T>{in.curves});
    hn::Store(embedding.slope.v, d, slopes + s);
    hn::Store(embedding.energy.v, d, found + s);
    if (!hn::AllFalse(d, density > c.most_density)) *in.is_off_curve = true;
  }
  std::copy_n(slopes, slots, densities);
  std::copy_n(found, slots, energies);
}

// Steps with an energy are few, and one variant serves them. But metals are often minimized.
template <class T, class Formula> SideLoop<T> choose_variant(bool uniform, bool energy)
{
  if constexpr (std::is_same_v<Formula, eam_side<double>>)
    if (energy && uniform) return add_packed<T, Formula, true, true>;
  if (energy) return add_packed<T, Formula, false, true>;
  return uniform ? add_packed<T, Formula, true, false> : add_packed<T, Formula, false, false>;
}

template <class T>
SideLoop<T> choose(const std::string &formula, const TypeTable<T> &table, bool energy)
{
#define FUSE_TRY_FORMULA(name, shared) \
  if (formula == #name) return choose_variant<T, name##_side<T>>(table.uniform, energy);
  FUSE_PACKED_VDW_PARTS(FUSE_TRY_FORMULA)
  FUSE_TRY_FORMULA(table, 0)
  FUSE_TRY_FORMULA(eam, 5)
#undef FUSE_TRY_FORMULA
  throw std::runtime_error("unknown formula " + formula);
}

template <class T> EmbeddingLoops<T> choose(const TypeTable<T> &table)
{
  return {table.uniform ? add_densities<T, true> : add_densities<T, false>, embed<T>};
}

}    // namespace

SideLoop<float> packed_float(const std::string &formula, const TypeTable<float> &table, bool energy)
{
  return choose(formula, table, energy);
}
SideLoop<double> packed_double(const std::string &formula, const TypeTable<double> &table,
                               bool energy)
{
  return choose(formula, table, energy);
}
EmbeddingLoops<float> embedding_float(const TypeTable<float> &table)
{
  return choose(table);
}
EmbeddingLoops<double> embedding_double(const TypeTable<double> &table)
{
  return choose(table);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(packed_float);
HWY_EXPORT(packed_double);
HWY_EXPORT(embedding_float);
HWY_EXPORT(embedding_double);

template <>
SideLoop<float> packed_side(const std::string &formula, const TypeTable<float> &table, bool energy)
{
  return HWY_DYNAMIC_DISPATCH(packed_float)(formula, table, energy);
}
template <>
SideLoop<double> packed_side(const std::string &formula, const TypeTable<double> &table,
                             bool energy)
{
  return HWY_DYNAMIC_DISPATCH(packed_double)(formula, table, energy);
}
template <> EmbeddingLoops<float> embedding_loops(const TypeTable<float> &table)
{
  return HWY_DYNAMIC_DISPATCH(embedding_float)(table);
}
template <> EmbeddingLoops<double> embedding_loops(const TypeTable<double> &table)
{
  return HWY_DYNAMIC_DISPATCH(embedding_double)(table);
}

}    // namespace fuse::cpu
#endif
