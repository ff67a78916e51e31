#ifndef FUSE_CPU_CLUSTERS_H
#define FUSE_CPU_CLUSTERS_H

// The data that the CPU engine's vector loops work on. Atoms sit in clusters of four slots, and a
// tile is the 4 x 4 pairs of two clusters.

#include "engine.h"

#include <cstdint>
#include <type_traits>
#include <vector>

namespace fuse::cpu {

constexpr int CLUSTER = 4;
constexpr int TILE = CLUSTER * CLUSTER;
// Clusters in a block: the unit of work for a thread, small enough for a pass to stay in L1.
constexpr int BLOCK = 32;
constexpr int BLOCK_SLOTS = BLOCK * CLUSTER;

// In float, coordinates are fixed point; see FUSE_ROUNDER.
template <class T> using Coord = std::conditional_t<std::is_same_v<T, float>, std::int32_t, double>;
template <class T>
using Int = std::conditional_t<std::is_same_v<T, float>, std::int32_t, std::int64_t>;

template <class T> struct ClusterPos {
  Coord<T> x[3][CLUSTER];
  Int<T> type[CLUSTER];
};

// Bit 4 * row + column of the mask is set for a listed pair. Rows are the atoms of cluster i.
#pragma pack(push, 2)
struct Tile {
  std::uint32_t j;
  std::uint16_t mask;
};
#pragma pack(pop)

// Tiles of one cluster i that share an image and a weight. Every tile has j >= i, so the force on
// a cluster is complete, and its position no longer needed, as soon as its own runs are done.
struct Run {
  std::uint32_t end;    // one past its last tile
  // No tile from the first on has a pair in rows 0 or 1, and none before the second in rows 2 or 3.
  std::uint32_t lower_end, upper_start;
  std::uint8_t image;
  std::uint8_t level;    // of special neighbors; 0 for plain pairs
  bool ghost;            // the j clusters are ghosts, which take no reaction
};

struct BlockList {
  std::vector<Tile> tiles;
  std::vector<Run> runs;
  std::uint32_t run_end[BLOCK];       // one past each cluster's last run
  std::vector<std::uint32_t> cold;    // clusters j that the blocks just before did not touch

  // A finished list has only ghosts or none. A pair with a ghost counts half in the sums.
  double share() const { return !runs.empty() && runs[0].ghost ? 0.5 : 1.0; }
};

// What a loop over tiles reads, in precision T.
template <class T> struct TileInput {
  const ClusterPos<T> *pos;
  const TypeTable<T> *table;
  Coord<T> shift[FUSE_IMAGES][3];
};

// Rows of one block's slots.
struct BlockRows {
  double *state[STATE_ROWS];
  double *answers[ANSWER_ROWS];
  const double *hold[3];
  double *extra[Columns::MAX];
  const int *type, *mask;
  int images;    // see Columns
};

}    // namespace fuse::cpu

#endif
