#ifndef FUSE_CPU_TILE_FILTER_H
#define FUSE_CPU_TILE_FILTER_H

#include "cpu/clusters.h"
#include "cpu/grid.h"
#include "cpu/zeroed_array.h"

namespace fuse::cpu {

// Takes excluded pairs out of a block's tiles, and moves special pairs to runs of their own.
struct TileFilter {
  void prepare(const Links &links, const Grid::Slots &slots, const Frame &frame, double reach);
  // `out.tiles` may be longer than the runs.
  void apply(const BlockList &in, int first, int last, BlockList &out) const;
  // See pair_level().
  int level(int i_slot, int j_slot, int image) const;

  const Links *links = nullptr;
  Grid::Slots slots{};
  double shifts[FUSE_IMAGES][3] = {};
  ZeroedArray<std::int32_t> tags;    // by slot, their low 32 bits
  // Whether equal tags decide: they are that short, no rule applies, and no partner is met twice.
  bool tags_decide = false;
};

}    // namespace fuse::cpu

#endif
