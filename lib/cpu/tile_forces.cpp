// The loop of plain Lennard-Jones on the CPU, and the way out of the wide buffer for all loops.

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_forces.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cluster_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

template <class T, Lookup MODE, unsigned TOTALS> class DirectTiles {
  using S = TileShape<T>;
  using V = S::V;
  using Coeff = Formulas<Lanes<T>>::lj_cut_coeff;
  static constexpr int FIELDS = 1 + sizeof(Coeff) / sizeof(Lanes<T>);
  using Table = TypeLookup<T, FIELDS, MODE>;

  // PLAIN runs have full weight and owned neighbors. They are nearly all. There is at least one tile.
  template <bool PLAIN>
  HWY_INLINE void add_part(int i, const Run &run, int part, const Tile *tile, const Tile *end,
                           ClusterSums<T, TOTALS> &sums)
  {
    const ClusterPos<T> *const pos = in.tiles.pos;
    const PartPositions<T> here(pos[i], in.tiles.shift[run.image], part);
    const V weight = Lanes<T>::all(in.weights[VDW][run.level]).v, unit = unit_sq;
    const auto interact = [&](const Tile one) FUSE_INLINED {
      Pairs<T> pairs;
      const V distance_sq = here.separation(pos[one.j], part, pairs.delta);
      Lanes<T> fields[FIELDS];
      table.fetch(pos[one.j], part, fields);
      const auto active = hn::And(S::mask_of(one.mask, part), hn::Lt(distance_sq, fields[0].v));
      // With no inverse distance there is no force.
      const V inv2 = hn::IfThenElseZero(active, hn::Div(unit, distance_sq));
      const auto term = Formulas<Lanes<T>>::lj_cut_by_inverse({inv2}, as_struct<Coeff>(fields + 1));
      pairs.fpair = PLAIN ? term.fpair.v : hn::Mul(term.fpair.v, weight);
      pairs.energy =
          hn::IfThenElseZero(active, PLAIN ? term.energy.v : hn::Mul(term.energy.v, weight));
      return pairs;
    };
    sums.add_part(wide, part, PLAIN || !run.ghost, [&](const auto &add) FUSE_INLINED {
      if constexpr (S::PARTS == 1 && !(TOTALS & BY_ATOM)) {
        // A tile is one long chain of dependent operations, longer than a core looks ahead, so
        // where there are registers for it, the next one is started before this one is added up.
        Pairs<T> ready = interact(*tile);
        for (; tile + 1 < end; tile++) {
          const Pairs<T> next = interact(tile[1]);
          add(tile->j, ready);
          // GCC would copy the whole struct through the stack.
          ready = {{next.delta[0], next.delta[1], next.delta[2]}, next.fpair, next.energy};
        }
        add(tile->j, ready);
      } else {
        for (; tile < end; tile++) add(tile->j, interact(*tile));
      }
    });
  }

  template <bool PLAIN>
  HWY_INLINE void add_run(int i, const Run &run, std::uint32_t start, ClusterSums<T, TOTALS> &sums)
  {
    S::for_each_part([&](int p) FUSE_INLINED {
      const auto [first, last] = range_of_part<T>(run, start, p);
      if (first < last) add_part<PLAIN>(i, run, p, tiles + first, tiles + last, sums);
    });
  }

  const ForceInput<T> &in;
  const Tile *const tiles;
  T *const wide;
  const V unit_sq;    // the formula's unit of length, in that of the positions
  Table table;

 public:
  static constexpr bool KEEPS_ENERGY = false;

  HWY_INLINE DirectTiles(const ForceInput<T> &in, const BlockList &list, T *wide) :
      in(in), tiles(list.tiles.data()), wide(wide),
      unit_sq(Lanes<T>::all(1.0 / in.scales.to_rsq()).v), table(*in.tiles.table)
  {
  }

  HWY_INLINE void add(int i, const Run *run, const Run *end, std::uint32_t start,
                      ClusterSums<T, TOTALS> &sums)
  {
    table.start_cluster(in.tiles.pos[i]);
    for (; run < end; start = run++->end)
      if (HWY_LIKELY(!run->level && !run->ghost))
        add_run<true>(i, *run, start, sums);
      else if (in.weights[VDW][run->level] != 0)
        add_run<false>(i, *run, start, sums);
  }
};

template <class T, Lookup MODE, unsigned TOTALS>
void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead, int first,
               int last, void *wide, double *totals)
{
  DirectTiles<T, MODE, TOTALS> tiles(in, list, static_cast<T *>(wide));
  walk_block<T, TOTALS>(in, list, ahead, first, last, static_cast<T *>(wide), totals, tiles);
}

using Four = hn::CappedTag<double, CLUSTER>;
constexpr int AT_ONCE = static_cast<int>(hn::MaxLanes(Four()));

// The sums of a cluster's atoms from `atom` on, in one of its rows of the wide buffer.
template <class T> HWY_INLINE auto row_sums(const T *row, int atom)
{
  const hn::Rebind<T, Four> d;
  auto sum = hn::Load(d, row + atom);
  for (int lane = CLUSTER; lane < WIDE<T>; lane += CLUSTER)
    sum = hn::Add(sum, hn::Load(d, row + lane + atom));
  if constexpr (std::is_same_v<T, float>)
    return hn::PromoteTo(Four(), sum);
  else
    return sum;
}

template <class T> void add_moments(const Moments &moments, const T *forces, int first, int last)
{
  const Four d;
  hn::Vec<Four> sums[6];
  UNROLLED (n, 6) sums[n] = hn::Zero(d);
  for (int s = first * CLUSTER; s < last * CLUSTER; s += CLUSTER, forces += FORCE_ROWS * WIDE<T>)
    for (int a = 0; a < CLUSTER; a += AT_ONCE) {
      hn::Vec<Four> x[3], f[3];
      UNROLLED (k, 3) {
        x[k] = hn::Sub(hn::Load(d, moments.x[k] + s + a), hn::Set(d, moments.center[k]));
        f[k] = row_sums(forces + k * WIDE<T>, a);
      }
      UNROLLED (n, 6) sums[n] = hn::MulAdd(x[FUSE_VIRIAL_A(n)], f[FUSE_VIRIAL_B(n)], sums[n]);
    }
  UNROLLED (n, 6) moments.virial[n] += moments.unit * hn::GetLane(hn::SumOfLanes(d, sums[n]));
}

template <class T> void drain_rows(const SumRows &sums, void *buffer, int first, int last)
{
  const Four d;
  const std::size_t step = static_cast<std::size_t>(sums.count) * WIDE<T>;
  T *const start = static_cast<T *>(buffer) + first * step;
  if (sums.moments) add_moments(*sums.moments, start, first, last);

  for (int r = 0; r < sums.count; r++) {
    const auto scale = hn::Set(d, sums.rows[r].scale);
    const bool adds = sums.rows[r].adds;
    T *from = start + r * WIDE<T>;
    double *to = sums.rows[r].to;
    for (int i = first; i < last; i++, from += step, to += CLUSTER) {
      for (int a = 0; a < CLUSTER; a += AT_ONCE) {
        const auto before = adds ? hn::Load(d, to + a) : hn::Zero(d);
        hn::Store(hn::MulAdd(row_sums(from, a), scale, before), d, to + a);
      }
      for (int lane = 0; lane < WIDE<T>; lane += TileShape<T>::W)
        hn::Store(hn::Zero(typename TileShape<T>::D()), typename TileShape<T>::D(), from + lane);
    }
  }
}

template <class T, unsigned TOTALS> BlockLoop<T> choose_lookup(Lookup lookup)
{
  if (lookup == Lookup::Uniform) return add_block<T, Lookup::Uniform, TOTALS>;
  if (lookup == Lookup::Few) return add_block<T, Lookup::Few, TOTALS>;
  return add_block<T, Lookup::Many, TOTALS>;
}

// Rare cases share a variant, which keeps the library small.
template <class T> BlockLoop<T> choose(const TypeTable<T> &table, unsigned totals)
{
  if (totals & BY_ATOM) return add_block<T, Lookup::Many, totals_for(Tally::PerAtom)>;
  const Lookup lookup = lookup_for(table);
  if (totals & OF_VIRIAL) return choose_lookup<T, OF_ENERGY | OF_VIRIAL>(lookup);
  return totals ? choose_lookup<T, OF_ENERGY>(lookup) : choose_lookup<T, 0>(lookup);
}

}    // namespace

BlockLoop<float> forces_float(const TypeTable<float> &table, unsigned totals)
{
  return choose(table, totals);
}
BlockLoop<double> forces_double(const TypeTable<double> &table, unsigned totals)
{
  return choose(table, totals);
}

void drain_float(const SumRows &sums, void *wide, int first, int last)
{
  drain_rows<float>(sums, wide, first, last);
}

void drain_double(const SumRows &sums, void *wide, int first, int last)
{
  drain_rows<double>(sums, wide, first, last);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(forces_float);
HWY_EXPORT(forces_double);
HWY_EXPORT(drain_float);
HWY_EXPORT(drain_double);

template <> void drain<float>(const SumRows &sums, void *wide, int first, int last)
{
  HWY_DYNAMIC_DISPATCH(drain_float)(sums, wide, first, last);
}

template <> void drain<double>(const SumRows &sums, void *wide, int first, int last)
{
  HWY_DYNAMIC_DISPATCH(drain_double)(sums, wide, first, last);
}

template <> BlockLoop<float> lj_loop(const TypeTable<float> &table, unsigned totals)
{
  return HWY_DYNAMIC_DISPATCH(forces_float)(table, totals);
}
template <> BlockLoop<double> lj_loop(const TypeTable<double> &table, unsigned totals)
{
  return HWY_DYNAMIC_DISPATCH(forces_double)(table, totals);
}

}    // namespace fuse::cpu
#endif
