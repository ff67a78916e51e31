// The loop of all pair styles but plain Lennard-Jones on the CPU; see batch_loop().

#include "cpu/loops.h"

#include <stdexcept>

#ifndef FUSE_CPU_TILE_BATCH
#define FUSE_CPU_TILE_BATCH
// Tiles of one cluster i, small enough to stay in L1 with the forces on their clusters j.
template <class T> struct fuse::cpu::TileBatch {
  static constexpr int ROOM = 256 / sizeof(T);
  struct alignas(64) Values {
    T delta[3][TILE], distance_sq[TILE], fpair[TILE];
  } values[ROOM];
  alignas(64) T energy[ROOM][TILE];
  std::uint16_t mask[ROOM];    // of the listed pairs that are within the longest cutoff
  std::uint8_t level[ROOM];
  const Tile *tiles;
  // A bit for each tile that has such a pair. Packing those tiles would make each store's address
  // wait for the test of the tile before, and many processors hold all loads back until it is known.
  std::uint64_t live;
};
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_batches.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cluster_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

// The Coulomb side comes first and sets the terms. The other adds to them, if there are any.
template <class T, class Formula, Lookup MODE, bool ENERGY>
double add_side(const ForceInput<T> &in, int i, TileBatch<T> &batch)
{
  using S = TileShape<T>;
  using Real = Lanes<T>;
  constexpr int MEMBERS = sizeof(typename Formula::Coeff) / sizeof(Real);
  constexpr int FIELDS = 1 + MEMBERS - Formula::SHARED;
  constexpr bool CHARGED = Formula::SIDE == COULOMB;
  const typename S::D d;
  const TypeTable<T> &table = CHARGED ? *in.coulomb_table : *in.tiles.table;
  const ClusterPos<T> *const pos = in.tiles.pos;
  const T *const charges = in.charges, *const weights = in.weights[Formula::SIDE];
  const bool adds = !CHARGED && in.sides[COULOMB];

  TypeLookup<T, FIELDS, MODE> lookup(table);
  lookup.start_cluster(pos[i]);
  Real fields[1 + MEMBERS], own_charge[S::PARTS], total = Real::all(0.0);
  UNROLLED (n, Formula::SHARED) fields[FIELDS + n] = Real::all(table.shared[n]);
  for (int p = 0; p < S::PARTS && CHARGED; p++) own_charge[p].v = S::rows(charges + i * CLUSTER, p);
  const Real to_rsq = Real::all(in.scales.to_rsq());

  const Tile *const tiles = batch.tiles;
  for (std::uint64_t live = batch.live; live; live &= live - 1) {
    const std::size_t t = hwy::Num0BitsBelowLS1Bit_Nonzero64(live), j = tiles[t].j;
    const T weight = weights[batch.level[t]];
    // Atoms that a bond excludes can be so close that float overflows.
    const unsigned mask = CHARGED || weight != 0 ? batch.mask[t] : 0;
    _Pragma("GCC unroll 2") for (int p = 0; p < S::PARTS; p++) {
      const Real distance_sq{hn::Load(d, batch.values[t].distance_sq + p * S::W)};
      lookup.fetch(pos[j], p, fields);
      const auto active = hn::And(S::mask_of(mask, p), distance_sq < fields[0]);
      const Real rsq = Real::IS_FLOAT ? distance_sq * to_rsq : distance_sq;
      const auto term = Formula::apply(rsq, Real::all(weight), fields + 1);
      Real factor = Real::all(weight);
      if constexpr (CHARGED)
        factor = own_charge[p] * Real{S::columns(charges + j * CLUSTER, p % S::SIDES)};

      const auto put = [&](Real value, T *at) HWY_ATTR {
        const Real part{hn::IfThenElseZero(active, (factor * value).v)};
        hn::Store(adds ? hn::Add(hn::Load(d, at), part.v) : part.v, d, at);
        return part;
      };
      put(term.fpair, batch.values[t].fpair + p * S::W);
      if constexpr (ENERGY) total = total + put(term.energy, batch.energy[t] + p * S::W);
    }
  }
  return ENERGY ? hn::GetLane(hn::SumOfLanes(d, total.v)) : 0.0;
}

template <class T, Tally TALLY> class BatchedTiles {
  using S = TileShape<T>;
  using D = typename S::D;

  struct Stored {
    const TileBatch<T> &batch;
    std::size_t t;
    HWY_INLINE Pairs<T> operator()(int part) const
    {
      Pairs<T> pairs;
      UNROLLED (k, 3) pairs.delta[k] = hn::Load(D(), batch.values[t].delta[k] + part * S::W);
      pairs.fpair = hn::Load(D(), batch.values[t].fpair + part * S::W);
      pairs.energy =
          TALLY == Tally::PerAtom ? hn::Load(D(), batch.energy[t] + part * S::W) : hn::Zero(D());
      return pairs;
    }
  };

  // Fills places [first, last) of the batch, whose tiles are of one run.
  HWY_INLINE std::uint64_t collect(int i, const Run &run, std::size_t first, std::size_t last)
  {
    const ClusterPos<T> *const pos = in.tiles.pos;
    const Tile *const listed = batch.tiles;
    const RowPositions<T> here(pos[i], in.tiles.shift[run.image]);
    const auto longest = hn::Set(D(), in.longest_cutsq);
    const std::uint8_t level = run.level;
    std::uint64_t live = 0;
    for (std::size_t t = first; t < last; t++) {
      const Tile tile = listed[t];
      auto &values = batch.values[t];
      unsigned near = 0;
      UNROLLED (p, S::PARTS) {
        typename S::V delta[3];
        const auto distance_sq = here.separation(pos[tile.j], p, delta);
        UNROLLED (k, 3) hn::Store(delta[k], D(), values.delta[k] + p * S::W);
        hn::Store(distance_sq, D(), values.distance_sq + p * S::W);
        near |= S::bits_of(hn::Lt(distance_sq, longest), p);
      }
      near &= tile.mask;
      batch.mask[t] = static_cast<std::uint16_t>(near);
      batch.level[t] = level;
      live |= std::uint64_t{near != 0} << t;
    }
    return live;
  }

  template <bool REACTS> HWY_INLINE void add_batch(ClusterSums<T, TALLY> &sums)
  {
    T *const to = wide;
    const Tile *const listed = batch.tiles;
    for (std::uint64_t live = batch.live; live; live &= live - 1) {
      const std::size_t t = hwy::Num0BitsBelowLS1Bit_Nonzero64(live);
      sums.add_tile(to, listed[t].j, REACTS, Stored{batch, t});
    }
  }

  const ForceInput<T> &in;
  const Tile *const tiles;
  T *const wide;
  TileBatch<T> batch;

 public:
  static constexpr bool KEEPS_ENERGY = true;
  double energies[SIDES] = {};

  HWY_INLINE BatchedTiles(const ForceInput<T> &in, const BlockList &list, T *wide) :
      in(in), tiles(list.tiles.data()), wide(wide)
  {
  }

  HWY_INLINE void add(int i, const Run *run, const Run *end, std::uint32_t start,
                      ClusterSums<T, TALLY> &sums)
  {
    const bool ghost = run->ghost;
    for (const std::uint32_t last = end[-1].end; start < last; start += TileBatch<T>::ROOM) {
      const std::uint32_t stop = std::min(start + TileBatch<T>::ROOM, last);
      batch.tiles = tiles + start;
      batch.live = 0;
      for (std::uint32_t at = start; at < stop; run += at == run->end) {
        const std::uint32_t to = std::min(run->end, stop);
        batch.live |= collect(i, *run, at - start, to - start);
        at = to;
      }
      for (const Side side : {COULOMB, VDW})
        if (in.sides[side]) energies[side] += in.sides[side](in, i, batch);
      ghost ? add_batch<false>(sums) : add_batch<true>(sums);
    }
  }
};

template <class T, Tally TALLY>
void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead, int first,
               int last, void *wide, double *totals)
{
  BatchedTiles<T, TALLY> tiles(in, list, static_cast<T *>(wide));
  walk_block<T, TALLY>(in, list, ahead, first, last, static_cast<T *>(wide), totals, tiles);
  if (TALLY == Tally::None) return;
  totals[SUM_ENERGY] += list.share() * in.scales.energy * tiles.energies[VDW];
  totals[SUM_COULOMB] += list.share() * in.scales.energy * tiles.energies[COULOMB];
}

template <class T> decltype(ForceLoops<T>::add) choose_block(Tally tally)
{
  if (tally == Tally::None) return add_block<T, Tally::None>;
  return tally == Tally::PerAtom ? add_block<T, Tally::PerAtom> : add_block<T, Tally::Virial>;
}

#define FUSE_SIDE_TYPE(side, name, shared, ...)                                               \
  template <class T> struct name##_side {                                                     \
    using Coeff = typename Formulas<Lanes<T>>::name##_coeff;                                  \
    static constexpr Side SIDE = side;                                                        \
    static constexpr int SHARED = shared;                                                     \
    static HWY_INLINE auto apply(Lanes<T> rsq, [[maybe_unused]] Lanes<T> weight,              \
                                 const Lanes<T> *members)                                     \
    {                                                                                         \
      return Formulas<Lanes<T>>::name(__VA_ARGS__, as_struct<Coeff>(members));                \
    }                                                                                         \
  };
#define FUSE_VDW_TYPE(name, shared) FUSE_SIDE_TYPE(VDW, name, shared, rsq)
#define FUSE_COULOMB_TYPE(name, shared) FUSE_SIDE_TYPE(COULOMB, name, shared, rsq, weight)
FUSE_VDW_PARTS(FUSE_VDW_TYPE)
FUSE_COULOMB_PARTS(FUSE_COULOMB_TYPE)
#undef FUSE_COULOMB_TYPE
#undef FUSE_VDW_TYPE
#undef FUSE_SIDE_TYPE

// Rare cases share a variant, which keeps the library small.
template <class T, class Formula> SideLoop<T> choose_lookup(Lookup lookup, bool energy)
{
  if (lookup == Lookup::Uniform && !energy) return add_side<T, Formula, Lookup::Uniform, false>;
  if constexpr (Formula::SIDE == COULOMB) {
    if (lookup == Lookup::Uniform) return add_side<T, Formula, Lookup::Uniform, true>;
  } else {
    if (lookup == Lookup::Few && !energy) return add_side<T, Formula, Lookup::Few, false>;
  }
  return energy ? add_side<T, Formula, Lookup::Many, true> : add_side<T, Formula, Lookup::Many, false>;
}

template <class T>
SideLoop<T> choose_side(const std::string &formula, const TypeTable<T> &table, Tally tally)
{
#define FUSE_TRY_FORMULA(name, shared) \
  if (formula == #name) return choose_lookup<T, name##_side<T>>(lookup_for(table), tally >= Tally::Global);
  FUSE_VDW_PARTS(FUSE_TRY_FORMULA)
  FUSE_COULOMB_PARTS(FUSE_TRY_FORMULA)
#undef FUSE_TRY_FORMULA
  throw std::runtime_error("unknown formula " + formula);
}

}    // namespace

decltype(ForceLoops<float>::add) block_float(Tally tally)
{
  return choose_block<float>(tally);
}
decltype(ForceLoops<double>::add) block_double(Tally tally)
{
  return choose_block<double>(tally);
}
SideLoop<float> side_float(const std::string &formula, const TypeTable<float> &table, Tally tally)
{
  return choose_side(formula, table, tally);
}
SideLoop<double> side_double(const std::string &formula, const TypeTable<double> &table, Tally tally)
{
  return choose_side(formula, table, tally);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(block_float);
HWY_EXPORT(block_double);
HWY_EXPORT(side_float);
HWY_EXPORT(side_double);

template <> decltype(ForceLoops<float>::add) batch_loop<float>(Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(block_float)(tally);
}
template <> decltype(ForceLoops<double>::add) batch_loop<double>(Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(block_double)(tally);
}
template <>
SideLoop<float> side_loop(const std::string &formula, const TypeTable<float> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(side_float)(formula, table, tally);
}
template <>
SideLoop<double> side_loop(const std::string &formula, const TypeTable<double> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(side_double)(formula, table, tally);
}

}    // namespace fuse::cpu
#endif
