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

// Calls visit(t) for each bit t of a word.
template <class Visit> HWY_INLINE void for_each_bit(std::uint64_t bits, const Visit &visit)
{
  for (; bits; bits &= bits - 1) visit(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
}

template <class T> class Batches {
  using S = TileShape<T>;
  using D = S::D;
  static constexpr int ROOM = TileBatch<T>::ROOM;

  // Fills places [first, last) of the batch, whose tiles are of one run.
  HWY_INLINE void collect(int i, const Run run, std::size_t first, std::size_t last)
  {
    const ClusterPos<T> *const all = pos;
    const Tile *const listed = batch.tiles;
    // Made twice, since the compiler would copy it with a slow string instruction.
    const RowPositions<T> here(all[i], in.tiles.shift[run.image]);
    moved[run.image].place(all[i], in.tiles.shift[run.image]);
    const auto longest = hn::Set(D(), in.longest_cutsq);
    std::memset(batch.level + first, run.level, ROOM);
    std::memset(batch.image + first, run.image, ROOM);
    for (std::size_t t = first; t < last; t++) {
      const Tile tile = listed[t];
      unsigned near = 0;
      UNROLLED (p, S::PARTS) {
        typename S::V delta[3];
        const auto distance_sq = here.separation(all[tile.j], p, delta);
        hn::Store(distance_sq, D(), batch.distance_sq[t] + p * S::W);
        near |= S::bits_of(hn::Lt(distance_sq, longest), p);
      }
      batch.mask[t] = static_cast<std::uint16_t>(near & tile.mask);
    }
  }

  // For all tiles at once. In the loop above, this would fill the core with work that has to wait.
  HWY_INLINE bool find_live(std::size_t count)
  {
    const hn::CappedTag<std::uint16_t, ROOM> d;
    std::uint64_t live[S::PARTS] = {}, any = 0;
    for (std::size_t t = 0; t < count; t += hn::Lanes(d))
      UNROLLED (p, S::PARTS) {
        const auto part = hn::Set(d, static_cast<std::uint16_t>(((1U << S::W) - 1) << p * S::W));
        const auto near = hn::And(hn::LoadU(d, batch.mask + t), part);
        live[p] |= std::uint64_t{mask_bits(d, hn::Ne(near, hn::Zero(d)))} << t;
      }
    UNROLLED (p, S::PARTS) any |= batch.live[p] = live[p] & ~std::uint64_t{0} >> (64 - count) % 64;
    return any;
  }

 public:
  HWY_INLINE Batches(const ForceInput<T> &in, const BlockList &list) :
      in(in), pos(in.tiles.pos), tiles(list.tiles.data())
  {
    std::fill_n(batch.mask, ROOM, 0);
  }

  // Makes the next batch that has any pair, and moves `run` and `start` past it.
  HWY_INLINE bool fill(int i, const Run *&run, const Run *end, std::uint32_t &start)
  {
    for (const std::uint32_t last = end[-1].end; start < last;) {
      const std::uint32_t first = start, stop = std::min(first + ROOM, last);
      batch.tiles = tiles + first;
      for (; start < stop; run += start == run->end) {
        const std::uint32_t to = std::min(run->end, stop);
        collect(i, *run, start - first, to - first);
        start = to;
      }
      if (find_live(stop - first)) return true;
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
