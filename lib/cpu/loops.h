#ifndef FUSE_CPU_LOOPS_H
#define FUSE_CPU_LOOPS_H

// The vector loops. Each works on one block, and is compiled once for every instruction set and
// chosen at run time.

#include "cpu/clusters.h"
#include "cpu/grid.h"

#include <string>
#include <vector>

namespace fuse::cpu {

const char *instruction_set();

// ---- tile_search.cpp

// Working memory of one thread.
struct SearchScratch {
  // The candidates of one image, or of the ghosts in one image.
  struct Group {
    int begin, end;
    int lowest, highest;    // the heights of cluster i from which they can be reached
  };

  int column = -1, next_cluster = 0;    // that the candidates are ready for
  std::vector<Candidate> candidates;
  std::vector<Group> groups;
  std::vector<int> found;
  BlockList list;
};

// Lists the tiles of clusters [first, last) in scratch.list. `tiles` may be longer than the runs.
template <class T>
using SearchLoop = void (*)(const Grid &, const TileInput<T> &, int first, int last,
                            SearchScratch &scratch);
template <class T> SearchLoop<T> search_loop(const TypeTable<T> &table);

// ---- tile_forces.cpp

// Forces and tallies stay one vector wide, per cluster and row, until they are drained. The
// buffer is all zeros between evaluations.
constexpr std::size_t WIDE_BYTES = 64;

template <class T> struct ForceInput {
  TileInput<T> tiles;
  Scales scales;
  std::array<double, 4> special_weight;
};

// What will be needed right after a block, if the system is too large for the cache.
struct Lookahead {
  const BlockList *next = nullptr;
  const double *rows[STATE_ROWS + 3] = {};    // of this block, for its pass
  int nrows = 0;
};

template <class T> struct ForceLoops {
  // Adds the tiles of a block to `wide`, and their sums, in the user's units, to `totals`.
  void (*add)(const ForceInput<T> &, const BlockList &, const Lookahead &, int first, int last,
              void *wide, double *totals);
  // Moves clusters [first, last) of `wide` into rows, which it sets or adds to.
  void (*drain)(const Scales &, void *wide, int first, int last, double *const *rows, bool add);
};
template <class T>
ForceLoops<T> force_loops(const std::string &formula, const TypeTable<T> &table, Tally tally);

// ---- block_passes.cpp

// Runs a pass on the first `slots` slots, and adds to its sums. Slots up to the end of the block
// must be readable, and in no group. Returns whether it found a displacement past its trigger.
bool run_pass(const Pass &pass, const BlockRows &rows, int slots, double *sums);

void pack_positions(const BlockRows &rows, int clusters, const Vec3 &origin, double quantum,
                    ClusterPos<float> *pos);
void pack_positions(const BlockRows &rows, int clusters, ClusterPos<double> *pos);

// Between the host's x y z x y z and three rows.
void split_triples(const double *triples, int count, double *const *rows);
void join_triples(const double *const *rows, int count, double *triples);

}    // namespace fuse::cpu

#endif
