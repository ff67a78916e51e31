// The loop of plain Lennard-Jones on the CPU, and the way out of the wide buffer for all loops.

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_forces.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cluster_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

template <class T, Lookup MODE, Tally TALLY> class DirectTiles {
  using S = TileShape<T>;
  using V = typename S::V;
  using Coeff = typename Formulas<Lanes<T>>::lj_cut_coeff;
  static constexpr int FIELDS = 1 + sizeof(Coeff) / sizeof(Lanes<T>);
  using Table = TypeLookup<T, FIELDS, MODE>;

  // What all tiles of a run share.
  struct Context {
    RowPositions<T> here;
    V to_rsq, weight;
    const Table &table;
    const ClusterPos<T> *pos;
    T *wide;
    bool ghost;
  };

  template <bool PLAIN>
  static HWY_INLINE Pairs<T> interact(const Context &run, const Tile &tile, int part)
  {
    Pairs<T> pairs;
    const V distance_sq = run.here.separation(run.pos[tile.j], part, pairs.delta);
    Lanes<T> fields[FIELDS];
    run.table.fetch(run.pos[tile.j], part, fields);
    const auto active = hn::And(S::mask_of(tile.mask, part), hn::Lt(distance_sq, fields[0].v));
    const V rsq = std::is_same_v<T, float> ? hn::Mul(distance_sq, run.to_rsq) : distance_sq;
    const auto term = Formulas<Lanes<T>>::lj_cut({rsq}, as_struct<Coeff>(fields + 1));
    pairs.fpair =
        hn::IfThenElseZero(active, PLAIN ? term.fpair.v : hn::Mul(term.fpair.v, run.weight));
    pairs.energy =
        hn::IfThenElseZero(active, PLAIN ? term.energy.v : hn::Mul(term.energy.v, run.weight));
    return pairs;
  }

  struct Finished {
    const Pairs<T> &pairs;
    HWY_INLINE Pairs<T> operator()(int) const { return pairs; }
  };
  template <bool PLAIN> struct OnDemand {
    const Context &run;
    const Tile tile;
    HWY_INLINE Pairs<T> operator()(int part) const { return interact<PLAIN>(run, tile, part); }
  };

  // PLAIN runs have full weight and owned neighbors. They are nearly all. A run is never empty.
  template <bool PLAIN>
  static HWY_INLINE void add_run(const Context &run, const Tile *tile, const Tile *end,
                                 ClusterSums<T, TALLY> &sums)
  {
    const bool reacts = PLAIN || !run.ghost;
    if constexpr (S::PARTS == 1 && TALLY != Tally::PerAtom) {
      // A tile is one long chain of dependent operations, longer than a core looks ahead, so
      // the next one is started before this one is added up.
      Pairs<T> ready = interact<PLAIN>(run, tile[0], 0);
      for (; tile + 1 < end; tile++) {
        const Pairs<T> next = interact<PLAIN>(run, tile[1], 0);
        sums.add_tile(run.wide, tile->j, reacts, Finished{ready});
        ready = next;
      }
      sums.add_tile(run.wide, tile->j, reacts, Finished{ready});
    } else {
      for (; tile < end; tile++)
        sums.add_tile(run.wide, tile->j, reacts, OnDemand<PLAIN>{run, *tile});
    }
  }

  const ForceInput<T> &in;
  const Tile *const tiles;
  T *const wide;
  const V to_rsq;
  Table table;

 public:
  static constexpr bool KEEPS_ENERGY = false;

  HWY_INLINE DirectTiles(const ForceInput<T> &in, const BlockList &list, T *wide) :
      in(in), tiles(list.tiles.data()), wide(wide), to_rsq(Lanes<T>::all(in.scales.to_rsq()).v),
      table(*in.tiles.table)
  {
  }

  HWY_INLINE void add(int i, const Run *run, const Run *end, std::uint32_t start,
                      ClusterSums<T, TALLY> &sums)
  {
    const ClusterPos<T> &cluster = in.tiles.pos[i];
    table.start_cluster(cluster);
    for (; run < end; start = run++->end) {
      const T weight = in.weights[VDW][run->level];
      const Context context{{cluster, in.tiles.shift[run->image]},
                            to_rsq,
                            Lanes<T>::all(weight).v,
                            table,
                            in.tiles.pos,
                            wide,
                            run->ghost};
      if (HWY_LIKELY(!run->level && !run->ghost))
        add_run<true>(context, tiles + start, tiles + run->end, sums);
      else if (weight != 0)
        add_run<false>(context, tiles + start, tiles + run->end, sums);
    }
  }
};

template <class T, Lookup MODE, Tally TALLY>
void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead, int first,
               int last, void *wide, double *totals)
{
  DirectTiles<T, MODE, TALLY> tiles(in, list, static_cast<T *>(wide));
  walk_block<T, TALLY>(in, list, ahead, first, last, static_cast<T *>(wide), totals, tiles);
}

template <class T> void drain_rows(const SumRows &sums, void *buffer, int first, int last)
{
  const hn::CappedTag<double, CLUSTER> dd;
  const hn::Rebind<T, decltype(dd)> dt;
  constexpr int N = static_cast<int>(hn::MaxLanes(decltype(dd)()));
  const std::size_t step = static_cast<std::size_t>(sums.count) * WIDE<T>;
  T *const start = static_cast<T *>(buffer) + first * step;

  for (int r = 0; r < sums.count; r++) {
    const auto scale = hn::Set(dd, sums.rows[r].scale);
    const bool adds = sums.rows[r].adds;
    T *from = start + r * WIDE<T>;
    double *to = sums.rows[r].to;
    for (int i = first; i < last; i++, from += step, to += CLUSTER) {
      for (int a = 0; a < CLUSTER; a += N) {
        auto sum = hn::Load(dt, from + a);
        for (int lane = CLUSTER; lane < WIDE<T>; lane += CLUSTER)
          sum = hn::Add(sum, hn::Load(dt, from + lane + a));
        const auto before = adds ? hn::Load(dd, to + a) : hn::Zero(dd);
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

template <class T, Tally TALLY> BlockLoop<T> choose_lookup(Lookup lookup)
{
  // Per-atom tallies are rare, and one variant of them keeps the library small.
  if constexpr (TALLY != Tally::PerAtom) {
    if (lookup == Lookup::Uniform) return add_block<T, Lookup::Uniform, TALLY>;
    if (lookup == Lookup::Few) return add_block<T, Lookup::Few, TALLY>;
  }
  return add_block<T, Lookup::Many, TALLY>;
}

template <class T> BlockLoop<T> choose(const TypeTable<T> &table, Tally tally)
{
  const Lookup lookup = lookup_for(table);
  if (tally == Tally::None) return choose_lookup<T, Tally::None>(lookup);
  if (tally == Tally::Virial) return choose_lookup<T, Tally::Virial>(lookup);
  if (tally == Tally::Global) return choose_lookup<T, Tally::Global>(lookup);
  return choose_lookup<T, Tally::PerAtom>(lookup);
}

}    // namespace

BlockLoop<float> forces_float(const TypeTable<float> &table, Tally tally)
{
  return choose(table, tally);
}
BlockLoop<double> forces_double(const TypeTable<double> &table, Tally tally)
{
  return choose(table, tally);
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

template <> BlockLoop<float> lj_loop(const TypeTable<float> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(forces_float)(table, tally);
}
template <> BlockLoop<double> lj_loop(const TypeTable<double> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(forces_double)(table, tally);
}

}    // namespace fuse::cpu
#endif
