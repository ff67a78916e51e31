#ifndef FUSE_CPU_TILE_FILTER_H
#define FUSE_CPU_TILE_FILTER_H

#include "cpu/clusters.h"
#include "cpu/grid.h"
#include "cpu/zeroed_array.h"

#include <vector>

namespace fuse::cpu {

// Takes excluded pairs out of a block's tiles, and moves special pairs to runs of their own.
class TileFilter {
 public:
  // Working memory of one thread.
  struct Scratch {
    // By cluster j, four tile masks for the cluster at hand: the pairs to drop, then those of each level.
    ZeroedArray<std::uint64_t> marks;
    BlockList list;    // the result; its `tiles` may be longer than the runs
  };

  // It keeps a reference. `owned` atoms come first.
  void set_links(const Links &next, int owned);
  // After each sort. `slot_of` is by host index.
  void prepare(const Grid::Slots &slots, const int *slot_of, const Frame &frame, double reach);
  void apply(const BlockList &in, int first, int last, Scratch &scratch) const;

 private:
  // Two special neighbors, and which of a tile's four masks they belong in.
  struct Special {
    std::uint32_t a;
    std::uint32_t b : 30, mask : 2;
  };

  void mark(int i, std::uint64_t *marks) const;
  std::uint64_t mark_each(int i, Tile tile, int image, unsigned lanes) const;

  const Links *links = nullptr;
  Grid::Slots slots{};
  double shifts[FUSE_IMAGES][3] = {};
  std::vector<Special> by_index, by_slot;    // a comes before b; the second is by a's cluster
  std::vector<std::uint32_t> starts;         // in that, by cluster
  // Whether those decide alone: no rule applies, and no partner is met twice.
  bool pairs_decide = false;
};

}    // namespace fuse::cpu

#endif
