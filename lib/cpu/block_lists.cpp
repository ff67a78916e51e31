#include "cpu/block_lists.h"

#include "cpu/parallel.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace fuse::cpu {

namespace {

// Copies tiles so that those with pairs only in the lower rows come first, and those with pairs only
// in the upper rows last. Returns the range of the others.
std::pair<Tile *, Tile *> copy_by_rows(Tile *first, Tile *last, Tile *out)
{
  Tile *lower = out, *upper = out + (last - first), *both = first;
  // No branches: a tile is written to all three places, and only one of them moves on.
  for (const Tile *tile = first; tile < last; tile++) {
    const Tile one = *tile;
    const bool has_lower = one.mask & 0x00FF, has_upper = one.mask & 0xFF00;
    *lower = upper[-1] = *both = one;
    lower += !has_upper;
    upper -= !has_lower;
    both += has_lower & has_upper;
  }
  std::copy(first, both, lower);
  return {lower, upper};
}

}    // namespace

// It leaves `found` in disorder.
void BlockLists::store(BlockList &found, int block, int clusters)
{
  BlockList *const lists[] = {&owned[block], &ghosts[block]};
  std::size_t sizes[2] = {};
  std::uint32_t start = 0, used[2] = {};
  for (const Run &run : found.runs) sizes[run.ghost] += run.end - std::exchange(start, run.end);
  for (int n = 0; n < 2; n++) {
    std::vector<Tile> &tiles = lists[n]->tiles;
    if (sizes[n] > tiles.capacity()) tiles.reserve(sizes[n] + sizes[n] / 16);
    tiles.resize(sizes[n]);
    lists[n]->runs.clear();
  }

  start = 0;
  for (std::uint32_t i = 0, next = 0; i < static_cast<std::uint32_t>(clusters); i++) {
    for (; next < found.run_end[i]; next++) {
      const Run &run = found.runs[next];
      BlockList &list = *lists[run.ghost];
      Tile *const first = found.tiles.data() + std::exchange(start, run.end);
      Tile *const last = found.tiles.data() + run.end, *const all = list.tiles.data();
      Tile *const out = all + used[run.ghost];
      const auto [from, to] = orders_by_rows ? copy_by_rows(first, last, out)
                                             : std::pair(out, std::copy(first, last, out));
      Run &stored = list.runs.emplace_back(run);
      stored.end = used[run.ghost] += static_cast<std::uint32_t>(last - first);
      stored.lower_end = static_cast<std::uint32_t>(to - all);
      stored.upper_start = static_cast<std::uint32_t>(from - all);
    }
    for (BlockList *list : lists) list->run_end[i] = static_cast<std::uint32_t>(list->runs.size());
  }
}

template <class T>
void BlockLists::build(const Grid &grid, const TileInput<T> &in, const TileFilter *filter)
{
  const SearchLoop<T> search = search_loop(*in.table);
  const int blocks = blocks_for(grid.owned_clusters());
  owned.resize(blocks);
  ghosts.resize(blocks);
  // A thread starts with the blocks that it is likely to use, and then helps the others. Neighboring
  // blocks share columns and cached data, so it takes several at a time.
  constexpr int BATCH = 4;
  const int threads = static_cast<int>(shares.size());
  const auto start_of = [=](long t) { return static_cast<int>(blocks * t / threads); };
  for (int t = 0; t < threads; t++) shares[t].next_to_list = start_of(t);
  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    share.scratch.column = -1;
    for (int helped = 0; helped < threads;) {
      const int owner = (t + helped) % threads, end = start_of(owner + 1);
      const int batch = shares[owner].next_to_list.fetch_add(BATCH);
      helped += batch + BATCH >= end;
      for (int block = batch; block < std::min(batch + BATCH, end); block++) {
        const int first = block * BLOCK, last = block_end(block, grid.owned_clusters());
        search(grid, in, first, last, share.scratch);
        if (filter) filter->apply(share.scratch.list, first, last, share.filtered);
        store(filter ? share.filtered.list : share.scratch.list, block, last - first);
      }
    }
  });
  divide_work(grid);
}

template void BlockLists::build(const Grid &, const TileInput<float> &, const TileFilter *);
template void BlockLists::build(const Grid &, const TileInput<double> &, const TileFilter *);

void BlockLists::build_empty(const Grid &grid)
{
  owned.assign(blocks_for(grid.owned_clusters()), {});
  ghosts = owned;
  divide_work(grid);
}

// Gives each thread a range of blocks with an equal number of tiles.
void BlockLists::divide_work(const Grid &grid)
{
  const int blocks = static_cast<int>(owned.size()), threads = static_cast<int>(shares.size());
  const auto cost = [&](int block) { return owned[block].tiles.size() + 4 * BLOCK; };
  std::size_t total = 0, done = 0;
  for (int block = 0; block < blocks; block++) total += cost(block);
  for (int t = 0, block = 0; t < threads; t++) {
    shares[t].first_block = block;
    for (; block < blocks && done < total * (t + 1) / threads; block++) done += cost(block);
    shares[t].last_block = block;
  }

  // A cluster takes about 700 bytes a step, and prefetching costs 5% where L3 holds them all.
  prefetches = grid.clusters() > 30000;
  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    if (prefetches) find_cold_clusters(grid, share);
    share.reaches.assign(blocks, 0);
    for (int block = share.first_block; block < share.last_block && share.last_block < blocks;
         block++)
      for (const Tile &tile : owned[block].tiles) share.reaches[tile.j / BLOCK] = 1;
    std::fill_n(share.reaches.begin(), share.last_block, 0);
  });

  is_late.resize(blocks);
  late.clear();
  for (int block = 0; block < blocks; block++) {
    is_late[block] = static_cast<char>(
        !ghosts[block].runs.empty() ||
        std::ranges::any_of(shares, [=](const Share &share) { return share.reaches[block]; }));
    if (is_late[block]) late.push_back(block);
  }
}

void BlockLists::find_cold_clusters(const Grid &grid, Share &share)
{
  // About as many blocks as pass through a core's L2 cache before a line is evicted.
  constexpr int WARM_BLOCKS = 12;
  share.warm_until.reserve(grid.clusters());
  int *const warm_until = share.warm_until.data();
  std::vector<std::uint32_t> &found = share.cold;
  for (int block = share.first_block; block < share.last_block; block++) {
    BlockList &list = owned[block];
    if (found.size() < list.tiles.size()) found.resize(list.tiles.size());
    std::uint32_t *out = found.data();
    for (const Tile &tile : list.tiles) {
      *out = tile.j;
      // Entries left from earlier lists can only cost a prefetch.
      out += static_cast<unsigned>(warm_until[tile.j] - block) > WARM_BLOCKS;
      warm_until[tile.j] = block + WARM_BLOCKS;
    }
    list.cold.assign(found.data(), out);
  }
}

std::vector<ListedPair> BlockLists::pairs(const Grid &grid, const Grid::Slots &slots) const
{
  std::vector<ListedPair> all;
  const auto add_tile = [&](int i, const Run &run, const Tile &tile) {
    const int j = static_cast<int>(tile.j);
    if (j < i || j >= grid.clusters() || run.ghost != (j >= grid.owned_clusters()))
      throw std::logic_error("a tile names a cluster that it must not");
    for (int lane = 0; lane < TILE; lane++) {
      if (!(tile.mask >> lane & 1)) continue;
      const int a = slots.index[i * CLUSTER + lane / CLUSTER],
                b = slots.index[j * CLUSTER + lane % CLUSTER];
      all.push_back({a, b, run.image, run.level});
      if (!run.ghost) all.push_back({b, a, opposite_image(run.image), run.level});
    }
  };
  for (int block = 0; block < static_cast<int>(owned.size()); block++)
    for_each_tile(block, grid.owned_clusters(), add_tile);
  return all;
}

double BlockLists::bytes() const
{
  std::size_t total = 0;
  for (const std::vector<BlockList> *kind : {&owned, &ghosts})
    for (const BlockList &list : *kind)
      total +=
          sizeof list + sizeof(Tile) * list.tiles.capacity() + sizeof(Run) * list.runs.capacity();
  return static_cast<double>(total);
}

}    // namespace fuse::cpu
