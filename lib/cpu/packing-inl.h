// Packs the pairs of a batch that are within the cutoff into full vectors, and spreads them out again.
// Highway includes this file once for each instruction set, hence the toggled guard.
#if defined(FUSE_CPU_PACKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FUSE_CPU_PACKING_INL_H
#undef FUSE_CPU_PACKING_INL_H
#else
#define FUSE_CPU_PACKING_INL_H
#endif

#include "cpu/batches-inl.h"

#include <array>

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {

template <class T> constexpr int PACKED_ROOM = (TileBatch<T>::ROOM + 1) * TILE;

// For each set of lanes: where each lane comes from when they are packed, or spread out again. It is
// negative for a lane that gets nothing. The longer tables are in bytes, to leave room in L1.
template <class T, bool PACKS>
constexpr auto SOURCES = [] {
  constexpr int W = std::min(TileShape<T>::W, 8);
  std::array<std::conditional_t<std::is_same_v<T, float>, std::int8_t, Int<T>>, (W << W)> all{};
  for (auto &source : all) source = -W;
  for (int bits = 0; bits < 1 << W; bits++)
    for (int lane = 0, before = 0; lane < W; lane++)
      if (bits >> lane & 1) {
        all[bits * W + (PACKS ? before : lane)] = PACKS ? lane : before;
        before++;
      }
  return all;
}();

// Highway 1.0 has no operation to spread lanes out, and its Compress() copies a table on each call.
template <class T, bool PACKS>
HWY_INLINE auto move_lanes(typename TileShape<T>::V lanes, unsigned bits)
{
#if HWY_TARGET == HWY_AVX3
  // The form of the instruction that reads memory takes several times as long on AMD's processors.
  if constexpr (!PACKS) asm("" : "+v"(lanes.raw));
  if constexpr (std::is_same_v<T, float>)
    lanes.raw =
        PACKS ? _mm512_maskz_compress_ps(bits, lanes.raw) : _mm512_maskz_expand_ps(bits, lanes.raw);
  else
    lanes.raw =
        PACKS ? _mm512_maskz_compress_pd(bits, lanes.raw) : _mm512_maskz_expand_pd(bits, lanes.raw);
  return lanes;
#else
  using S = TileShape<T>;
  const IntTag<T> di;
  const auto *const entries = &SOURCES<T, PACKS>[bits * S::W];
  auto sources = hn::Zero(di);
  if constexpr (std::is_same_v<T, float>)
    sources = hn::PromoteTo(di, hn::LoadU(hn::Rebind<std::int8_t, IntTag<T>>(), entries));
  else
    sources = hn::LoadU(di, entries);
  // AVX2 reads only the low bits of a float's index.
  constexpr bool WRAPS = HWY_TARGET == HWY_AVX2 && std::is_same_v<T, float> && !HWY_IS_DEBUG_BUILD;
  lanes = hn::TableLookupLanes(
      lanes,
      hn::IndicesFromVec(typename S::D(),
                         WRAPS ? sources : hn::And(sources, hn::Set(di, S::W - 1))));
  return PACKS
      ? lanes
      : hn::IfThenZeroElse(hn::RebindMask(typename S::D(), hn::Lt(sources, hn::Zero(di))), lanes);
#endif
}

// Stores the lanes of `bits` side by side, and anything after them.
template <class T, class Vector, class Value>
HWY_INLINE void compress(Vector lanes, unsigned bits, Value *to)
{
  const typename TileShape<T>::D d;
  const hn::Rebind<Value, typename TileShape<T>::D> own;
  hn::StoreU(hn::BitCast(own, move_lanes<T, true>(hn::BitCast(d, lanes), bits)), own, to);
}

// Puts consecutive values into the lanes of `bits`, and zeros into the others.
template <class T> HWY_INLINE auto expand(const T *values, unsigned bits)
{
  return move_lanes<T, false>(hn::LoadU(typename TileShape<T>::D(), values), bits);
}

// Calls visit(t, part, bits, at) for each live part of a tile, whose pairs are packed from `at` on.
template <class T, class Visit>
HWY_INLINE std::size_t for_each_live_part(const TileBatch<T> &batch, const Visit &visit)
{
  std::size_t at = 0;
  UNROLLED (p, TileShape<T>::PARTS)
    for_each_bit(batch.live[p], [&](std::size_t t) FUSE_INLINED {
      const unsigned bits = TileShape<T>::bits_of_part(batch.mask[t], p);
      visit(t, p, bits, at);
      at += hwy::PopCount(bits);
    });
  return at;
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
