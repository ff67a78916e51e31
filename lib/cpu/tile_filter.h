#ifndef FUSE_CPU_TILE_FILTER_H
#define FUSE_CPU_TILE_FILTER_H

#include "cpu/clusters.h"
#include "cpu/grid.h"

#include <vector>

namespace fuse::cpu {

// Takes excluded pairs out of a block's tiles, and moves special pairs to runs of their own.
class TileFilter {
 public:
  void prepare(const Links &links, const Grid::Slots &slots, const Frame &frame);
  void apply(const BlockList &in, int first, int last, BlockList &out) const;

 private:
  // Partners have tags near an atom's own, so a range of tags rules out nearly every pair at
  // once. Only the low 32 bits are compared, which can only let more pairs through.
  struct ClusterTags {
    std::uint32_t tag[CLUSTER], lowest[CLUSTER], range[CLUSTER];
  };

  unsigned suspects(int i, const Tile &tile) const;
  int level(int i_slot, int j_slot, int image) const;

  const Links *links = nullptr;
  Grid::Slots slots{};
  double shifts[FUSE_IMAGES][3] = {};
  std::vector<ClusterTags> tags;
};

}    // namespace fuse::cpu

#endif
