#ifndef FUSE_CPU_BLOCK_LISTS_H
#define FUSE_CPU_BLOCK_LISTS_H

#include "cpu/loops.h"
#include "cpu/tile_filter.h"
#include "cpu/zeroed_array.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace fuse::cpu {

constexpr int blocks_for(int clusters)
{
  return (clusters + BLOCK - 1) / BLOCK;
}

constexpr int block_end(int block, int clusters)
{
  return std::min((block + 1) * BLOCK, clusters);
}

// The tiles of all blocks of owned atoms, and their division among the threads.
class BlockLists {
 public:
  // One thread's range of blocks. Aligned so that no two threads write to one cache line.
  struct alignas(64) Share {
    int first_block = 0, last_block = 0;
    std::vector<char> reaches;    // by block: whether this share's tiles put forces there

    std::atomic<int> next_to_list{0};
    SearchScratch scratch;
    TileFilter::Scratch filtered;
    ZeroedArray<int> warm_until;    // by cluster
    std::vector<std::uint32_t> cold;
  };

  explicit BlockLists(int threads) : shares(threads) {}

  // `filter` is null if no pair is special or excluded.
  template <class T> void build(const Grid &grid, const TileInput<T> &in, const TileFilter *filter);
  void build_empty(const Grid &grid);
  // Calls visit(i, run, tile) for each tile of a block, those with ghosts last.
  template <class Visit> void for_each_tile(int block, int clusters, Visit visit) const
  {
    for (const BlockList *list : {&owned[block], &ghosts[block]}) {
      std::uint32_t run = 0, tile = 0;
      for (int i = block * BLOCK; i < block_end(block, clusters) && !list->runs.empty(); i++)
        for (; run < list->run_end[i % BLOCK]; run++)
          for (; tile < list->runs.at(run).end; tile++)
            visit(i, list->runs[run], list->tiles.at(tile));
    }
  }
  // Throws if an index is out of range.
  std::vector<ListedPair> pairs(const Grid &grid, const Grid::Slots &slots) const;
  double bytes() const;

  std::vector<BlockList> owned, ghosts;    // the tiles whose cluster j is of each kind
  // Blocks that wait for the ghosts, or for other threads, before they are finished.
  std::vector<char> is_late;
  std::vector<int> late;
  std::vector<Share> shares;
  bool orders_by_rows = false;    // so that a run's halves are as short as can be
  bool prefetches = false;        // BlockList::cold is filled

 private:
  void store(BlockList &found, int block, int clusters);
  void divide_work(const Grid &grid);
  void find_cold_clusters(const Grid &grid, Share &share);
};

}    // namespace fuse::cpu

#endif
