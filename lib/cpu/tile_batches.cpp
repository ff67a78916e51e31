// The loop of all pair styles but plain Lennard-Jones on the CPU; see batch_loop().

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_batches.cpp"
#include <hwy/foreach_target.h>

#include "cpu/batches-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

// One side of the potential on the tiles of a batch.
template <class T, class Formula, Lookup MODE> class SideTerms {
  using S = TileShape<T>;
  using Real = Lanes<T>;
  static constexpr int MEMBERS = sizeof(typename Formula::Coeff) / sizeof(Real);
  static constexpr int FIELDS = 1 + MEMBERS - Formula::SHARED;
  static constexpr bool CHARGED = Formula::SIDE == COULOMB;

  TypeLookup<T, FIELDS, MODE> lookup;
  const ClusterPos<T> *const pos;
  const T *const charges, *const weights;
  Real shared[Formula::SHARED + 1], own_charge[S::PARTS], to_rsq;
  unsigned keeps[4];    // by level, all bits unless its weight is 0

  static const TypeTable<T> &table(const ForceInput<T> &in)
  {
    return CHARGED ? *in.coulomb_table : *in.tiles.table;
  }

 public:
  HWY_INLINE SideTerms(const ForceInput<T> &in, int i) :
      lookup(table(in)), pos(in.tiles.pos), charges(in.charges), weights(in.weights[Formula::SIDE]),
      to_rsq(Real::all(in.to_rsq))
  {
    lookup.start_cluster(pos[i]);
    UNROLLED (level, 4) keeps[level] = weights[level] != 0 ? ~0U : 0U;
    UNROLLED (n, Formula::SHARED) shared[n] = Real::all(table(in).shared[n]);
    UNROLLED (p, S::PARTS * CHARGED) own_charge[p].v = S::rows(charges + i * CLUSTER, p);
  }

  // For one part of tile t, whose cluster is j.
  HWY_INLINE auto at(const TileBatch<T> &batch, std::size_t t, std::size_t j, int part) const
  {
    const T weight = weights[batch.level[t]];
    const Real distance_sq{hn::Load(typename S::D(), batch.distance_sq[t] + part * S::W)};
    Real fields[1 + MEMBERS];
    lookup.fetch(pos[j], part, fields);
    UNROLLED (n, Formula::SHARED) fields[FIELDS + n] = shared[n];
    // Atoms that a bond excludes can be so close that float overflows.
    const unsigned mask = CHARGED ? batch.mask[t] : batch.mask[t] & keeps[batch.level[t]];
    const auto active = hn::And(S::mask_of(mask, part), distance_sq < fields[0]);

    auto term = Formula::apply(Real::IS_FLOAT ? distance_sq * to_rsq : distance_sq,
                               Real::all(weight), fields + 1);
    Real factor = Real::all(weight);
    if constexpr (CHARGED)
      factor = own_charge[part] * Real{S::columns(charges + j * CLUSTER, part % S::SIDES)};
    term.fpair.v = hn::IfThenElseZero(active, (factor * term.fpair).v);
    term.energy.v = hn::IfThenElseZero(active, (factor * term.energy).v);
    return term;
  }
};

// The van der Waals side comes first and sets the terms. The other adds to them, if there are any.
template <class T, class Formula, Lookup MODE, bool ENERGY>
double add_side(const ForceInput<T> &in, int i, TileBatch<T> &batch)
{
  using S = TileShape<T>;
  const typename S::D d;
  const SideTerms<T, Formula, MODE> side(in, i);
  const bool adds = Formula::SIDE == COULOMB && in.sides[VDW];
  const Tile *const tiles = batch.tiles;
  auto total = hn::Zero(d);
  S::for_each_part([&](int p) FUSE_INLINED {
    for_each_bit(batch.live[p], [&](std::size_t t) FUSE_INLINED {
      const auto term = side.at(batch, t, tiles[t].j, p);
      T *const fpair = batch.fpair[t] + p * S::W, *const energy = batch.energy[t] + p * S::W;
      hn::Store(adds ? hn::Add(hn::Load(d, fpair), term.fpair.v) : term.fpair.v, d, fpair);
      if (!ENERGY) return;
      hn::Store(adds ? hn::Add(hn::Load(d, energy), term.energy.v) : term.energy.v, d, energy);
      total = hn::Add(total, term.energy.v);
    });
  });
  return ENERGY ? hn::GetLane(hn::SumOfLanes(d, total)) : 0.0;
}

// In place of a side, for a last loop that has none.
struct NoTerms {
  template <class Input> NoTerms(const Input &, int) {}
};

// `Last` is a side that runs in the loop that adds the forces up, where its arithmetic hides that
// loop's loads and stores.
template <class T, unsigned TOTALS, class Last> class BatchedTiles : Batches<T> {
  using Batches<T>::in, Batches<T>::pos, Batches<T>::batch;
  using S = TileShape<T>;
  using D = S::D;
  static constexpr bool HAS_LAST = !std::is_same_v<Last, NoTerms>;

  template <bool STORED>
  HWY_INLINE void add_part(const Last &last, int p, bool reacts, ClusterSums<T, TOTALS> &sums)
  {
    const ClusterPos<T> *const all = pos;
    const Tile *const listed = batch.tiles;
    const auto factor_of = [&](std::size_t t, [[maybe_unused]] std::size_t j) FUSE_INLINED {
      const auto stored = STORED ? hn::Load(D(), batch.fpair[t] + p * S::W) : hn::Zero(D());
      if constexpr (HAS_LAST) {
        const auto more = last.at(batch, t, j, p).fpair.v;
        return STORED ? hn::Add(stored, more) : more;
      } else {
        return stored;
      }
    };
    const auto pairs_of = [&](std::size_t t, std::size_t j, S::V fpair) FUSE_INLINED {
      Pairs<T> pairs;
      this->moved[batch.image[t]].separation(all[j], p, pairs.delta);
      pairs.fpair = fpair;
      pairs.energy = TOTALS & BY_ATOM ? hn::Load(D(), batch.energy[t] + p * S::W) : hn::Zero(D());
      return pairs;
    };
    // A formula is a long chain of dependent operations, so each tile's is started before the tile
    // before it is added up.
    sums.add_part(wide, p, reacts, [&](const auto &add) FUSE_INLINED {
      const std::uint64_t live = batch.live[p];
      std::size_t t = hwy::Num0BitsBelowLS1Bit_Nonzero64(live), j = listed[t].j;
      auto ready = factor_of(t, j);
      for_each_bit(live & (live - 1), [&](std::size_t next_t) FUSE_INLINED {
        const std::size_t next_j = listed[next_t].j;
        const auto next = factor_of(next_t, next_j);
        add(j, pairs_of(t, j, ready));
        ready = next;
        t = next_t;
        j = next_j;
      });
      add(j, pairs_of(t, j, ready));
    });
  }

  template <bool STORED>
  HWY_INLINE void add_batch(const Last &last, bool reacts, ClusterSums<T, TOTALS> &sums)
  {
    S::for_each_part([&](int p) FUSE_INLINED {
      if (batch.live[p]) add_part<STORED>(last, p, reacts, sums);
    });
  }

  T *const wide;

 public:
  static constexpr bool KEEPS_ENERGY = true;
  double energies[SIDES] = {};

  HWY_INLINE BatchedTiles(const ForceInput<T> &in, const BlockList &list, T *wide) :
      Batches<T>(in, list), wide(wide)
  {
  }

  HWY_INLINE void add(int i, const Run *run, const Run *end, std::uint32_t start,
                      ClusterSums<T, TOTALS> &sums)
  {
    const bool reacts = !run->ghost;
    while (this->fill(i, run, end, start)) {
      if (in.sides[VDW]) energies[VDW] += in.sides[VDW](in, i, batch);
      if (in.sides[COULOMB] && !HAS_LAST) energies[COULOMB] += in.sides[COULOMB](in, i, batch);
      if (!HAS_LAST || in.sides[VDW])
        add_batch<true>({in, i}, reacts, sums);
      else if constexpr (HAS_LAST)
        add_batch<false>({in, i}, reacts, sums);
    }
  }
};

template <class T, unsigned TOTALS, class Last>
void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead, int first,
               int last, void *wide, double *totals)
{
  BatchedTiles<T, TOTALS, Last> tiles(in, list, static_cast<T *>(wide));
  walk_block<T, TOTALS>(in, list, ahead, first, last, static_cast<T *>(wide), totals, tiles);
  if (!in.has_energy) return;
  totals[SUM_ENERGY] += list.share() * in.scales.energy * tiles.energies[VDW];
  totals[SUM_COULOMB] += list.share() * in.scales.energy * tiles.energies[COULOMB];
}

#define FUSE_SIDE_TYPE(side, name, shared, ...)                                  \
  template <class T> struct name##_side {                                        \
    using Coeff = typename Formulas<Lanes<T>>::name##_coeff;                     \
    static constexpr Side SIDE = side;                                           \
    static constexpr int SHARED = shared;                                        \
    static HWY_INLINE auto apply(Lanes<T> rsq, [[maybe_unused]] Lanes<T> weight, \
                                 const Lanes<T> *members)                        \
    {                                                                            \
      return Formulas<Lanes<T>>::name(__VA_ARGS__, as_struct<Coeff>(members));   \
    }                                                                            \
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
  return energy ? add_side<T, Formula, Lookup::Many, true>
                : add_side<T, Formula, Lookup::Many, false>;
}

template <class T>
SideLoop<T> choose_side(const std::string &formula, const TypeTable<T> &table, bool energy)
{
#define FUSE_TRY_FORMULA(name, shared) \
  if (formula == #name) return choose_lookup<T, name##_side<T>>(lookup_for(table), energy);
  FUSE_VDW_PARTS(FUSE_TRY_FORMULA)
  FUSE_COULOMB_PARTS(FUSE_TRY_FORMULA)
#undef FUSE_TRY_FORMULA
  return packed_side(formula, table, energy);
}

template <class T>
BlockLoop<T> choose(const Potential &potential, unsigned totals, ForceInput<T> &in)
{
  in.has_energy = totals & OF_ENERGY;
  if (potential.has(VDW))
    in.sides[VDW] = choose_side(potential.formula(VDW), *in.tiles.table, in.has_energy);
  if (potential.has(COULOMB))
    in.sides[COULOMB] = choose_side(potential.formula(COULOMB), *in.coulomb_table, in.has_energy);

  // Ewald's sum is most of the time of most runs that have charges. Its constants and the sums fit
  // into one loop only with 32 registers.
  if constexpr (TileShape<T>::PARTS == 1) {
    using Ewald = SideTerms<T, coul_long_side<T>, Lookup::Uniform>;
    if (potential.formula(COULOMB) == "coul_long" && in.coulomb_table->uniform && !in.has_energy)
      return totals ? add_block<T, OF_VIRIAL, Ewald> : add_block<T, 0, Ewald>;
  }
  if (totals & BY_ATOM) return add_block<T, totals_for(Tally::PerAtom), NoTerms>;
  return totals & OF_VIRIAL ? add_block<T, OF_VIRIAL, NoTerms> : add_block<T, 0, NoTerms>;
}

}    // namespace

BlockLoop<float> batches_float(const Potential &potential, unsigned totals, ForceInput<float> &in)
{
  return choose(potential, totals, in);
}
BlockLoop<double> batches_double(const Potential &potential, unsigned totals,
                                 ForceInput<double> &in)
{
  return choose(potential, totals, in);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(batches_float);
HWY_EXPORT(batches_double);

template <>
BlockLoop<float> batch_loop(const Potential &potential, unsigned totals, ForceInput<float> &in)
{
  return HWY_DYNAMIC_DISPATCH(batches_float)(potential, totals, in);
}
template <>
BlockLoop<double> batch_loop(const Potential &potential, unsigned totals, ForceInput<double> &in)
{
  return HWY_DYNAMIC_DISPATCH(batches_double)(potential, totals, in);
}

}    // namespace fuse::cpu
#endif
