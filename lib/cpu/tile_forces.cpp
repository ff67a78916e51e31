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

  // A tile as one word, which takes one store.
  struct Word {
    std::uint64_t bits;
  };
  static HWY_INLINE Tile tile_of(Tile entry) { return entry; }
  static HWY_INLINE Tile tile_of(Word entry)
  {
    return {static_cast<std::uint32_t>(entry.bits), static_cast<std::uint16_t>(entry.bits >> 32)};
  }

  // PLAIN runs have full weight and owned neighbors. They are nearly all. There is at least one entry.
  template <bool PLAIN, class Entry>
  HWY_INLINE void add_part(int i, const Run run, int part, const Entry *entry, const Entry *end,
                           ClusterSums<T, TALLY> &sums)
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
      if constexpr (S::PARTS == 1 && TALLY != Tally::PerAtom) {
        // A tile is one long chain of dependent operations, longer than a core looks ahead, so
        // where there are registers for it, the next one is started before this one is added up.
        Pairs<T> ready = interact(tile_of(*entry));
        for (; entry + 1 < end; entry++) {
          const Pairs<T> next = interact(tile_of(entry[1]));
          add(tile_of(*entry).j, ready);
          ready = next;
        }
        add(tile_of(*entry).j, ready);
      } else {
        for (; entry < end; entry++) add(tile_of(*entry).j, interact(tile_of(*entry)));
      }
    });
  }

  // Where a tile takes several vectors, a fifth to a half of those have no listed pair. So each part
  // gets a list of its own, which the integer units make while the vector units are busy.
  template <bool PLAIN>
  HWY_INLINE void add_run(int i, const Run run, const Tile *tile, ClusterSums<T, TALLY> &sums)
  {
    const Tile *const end = tiles + run.end;
    if constexpr (S::PARTS == 1) return add_part<PLAIN>(i, run, 0, tile, end, sums);
    constexpr int ROOM = 64;
    Word lists[S::PARTS][ROOM], *ends[S::PARTS];
    while (tile < end) {
      const Tile *const stop = tile + std::min<std::ptrdiff_t>(ROOM, end - tile);
      UNROLLED (p, S::PARTS) ends[p] = lists[p];
      for (; tile < stop; tile++) {
        const Tile one = *tile;
        UNROLLED (p, S::PARTS) {
          *ends[p] = {std::uint64_t{one.mask} << 32 | one.j};
          ends[p] += S::bits_of_part(one.mask, p) != 0;
        }
      }
      S::for_each_part([&](int p) FUSE_INLINED {
        if (ends[p] != lists[p]) add_part<PLAIN>(i, run, p, lists[p], ends[p], sums);
      });
    }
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
                      ClusterSums<T, TALLY> &sums)
  {
    table.start_cluster(in.tiles.pos[i]);
    for (; run < end; start = run++->end)
      if (HWY_LIKELY(!run->level && !run->ghost))
        add_run<true>(i, *run, tiles + start, sums);
      else if (in.weights[VDW][run->level] != 0)
        add_run<false>(i, *run, tiles + start, sums);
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
