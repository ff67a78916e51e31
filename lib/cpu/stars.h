#ifndef FUSE_CPU_STARS_H
#define FUSE_CPU_STARS_H

#include "cpu/block_lists.h"

#include <tuple>

namespace fuse::cpu {

// A three-body layer: a full list for each owned atom, and each thread's sums over its stars.
class Stars {
 public:
  explicit Stars(int threads) : shares(threads) {}

  // With `among_others`, the tiles have pairs that are not for this layer.
  void set_potential(const Potential &layer, bool among_others);
  // From the tiles, right after they were built. `rows` are those of all slots.
  void list(const BlockLists &tiles, const Grid &grid, const BlockRows &rows, const Frame &frame);

  template <class T> void add(const TileInput<T> &in, const Evaluation &evaluation, double *totals);
  // Moves the sums of slots [first, last) into the answers. Each slot has to be drained once.
  template <class T>
  void drain(const Evaluation &evaluation, int first, int last, bool adds, const BlockRows &rows);
  double bytes() const;

 private:
  struct alignas(64) Share {
    int first_group = 0, last_group = 0, longest = 0;
    std::vector<char> reaches;    // by block
    ZeroedArray<char> sums, scratch;
    double totals[SUMS] = {};
  };

  void fill(Share &share, const BlockLists &tiles, int owned_clusters, const BlockRows &rows,
            const double (*shifts)[3]);

  Potential potential;
  std::tuple<StarTables<float>, StarTables<double>> tables;
  TypeTable<double> own_reach;
  bool filters = false;

  int clusters = 0, room = 0;
  ZeroedArray<std::uint32_t> neighbors;
  ZeroedArray<std::int32_t> counts;
  ZeroedArray<char> points;
  std::vector<Share> shares;
};

}    // namespace fuse::cpu

#endif
