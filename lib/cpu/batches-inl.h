// Finds the tiles of a cluster that have a pair within the cutoff, a batch at a time.
// Highway includes this file once for each instruction set, hence the toggled guard.

#if defined(FUSE_CPU_BATCHES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FUSE_CPU_BATCHES_INL_H
#undef FUSE_CPU_BATCHES_INL_H
#else
#define FUSE_CPU_BATCHES_INL_H
#endif

#include "cpu/cluster_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {

template <class T> class Batches {
  using S = TileShape<T>;
  using D = typename S::D;

  // Fills places [first, last) of the batch, whose tiles are of one run.
  HWY_INLINE std::uint64_t collect(int i, const Run run, std::size_t first, std::size_t last)
  {
    const ClusterPos<T> *const all = pos;
    const Tile *const listed = batch.tiles;
    const RowPositions<T> here = moved[run.image] = {all[i], in.tiles.shift[run.image]};
    const auto longest = hn::Set(D(), in.longest_cutsq);
    std::uint64_t live = 0;
    for (std::size_t t = first; t < last; t++) {
      const Tile tile = listed[t];
      unsigned near = 0;
      UNROLLED (p, S::PARTS) {
        typename S::V delta[3];
        const auto distance_sq = here.separation(all[tile.j], p, delta);
        hn::Store(distance_sq, D(), batch.distance_sq[t] + p * S::W);
        near |= S::bits_of(hn::Lt(distance_sq, longest), p);
      }
      near &= tile.mask;
      batch.mask[t] = static_cast<std::uint16_t>(near);
      batch.level[t] = run.level;
      batch.image[t] = run.image;
      live |= std::uint64_t{near != 0} << t;
    }
    return live;
  }

 public:
  HWY_INLINE Batches(const ForceInput<T> &in, const BlockList &list) :
      in(in), pos(in.tiles.pos), tiles(list.tiles.data())
  {
  }

  // Makes the next batch that has any pair, and moves `run` and `start` past it.
  HWY_INLINE bool fill(int i, const Run *&run, const Run *end, std::uint32_t &start)
  {
    for (const std::uint32_t last = end[-1].end; start < last;) {
      const std::uint32_t first = start, stop = std::min(first + TileBatch<T>::ROOM, last);
      batch.tiles = tiles + first;
      batch.live = 0;
      for (; start < stop; run += start == run->end) {
        const std::uint32_t to = std::min(run->end, stop);
        batch.live |= collect(i, *run, start - first, to - first);
        start = to;
      }
      if (batch.live) return true;
    }
    return false;
  }

  const ForceInput<T> &in;
  const ClusterPos<T> *const pos;
  const Tile *const tiles;
  TileBatch<T> batch;
  RowPositions<T> moved[FUSE_IMAGES];
};

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
