#ifndef FUSE_CPU_GRID_H
#define FUSE_CPU_GRID_H

#include "cpu/clusters.h"
#include "stencil.h"

#include <array>
#include <cstdint>
#include <vector>

namespace fuse::cpu {

// A range of clusters that may hold neighbors of the clusters of one column.
struct Candidate {
  int begin, end;
  int offset;    // the image's displacement along the column, in height bins
  int reach;     // in height bins
  std::uint8_t image;
  bool ghost;
};

// Sorts atoms into thin columns, by height, and cuts each column into clusters. A dense grid finds
// a column in a table of all columns. A sparse one searches the occupied columns, so that time and
// memory follow the number of atoms and not the volume. Owned atoms and ghosts have separate
// columns, and the owned ones come first.
class Grid {
 public:
  // Reads of the height arrays may run this far past a column.
  static constexpr int OVERREAD = 16;

  explicit Grid(CellLayout layout) : layout(layout) {}

  struct Slots {
    const double *x[3];
    const int *index;    // -1 for padding
    int count, nlocal, natoms;
  };

  void measure_density(const Slots &slots, const Frame &frame, int dimension, double reach);
  // It overwrites `space`, two rows with room for the slots.
  void sort(const Slots &slots, const Frame &frame, int dimension, double reach, int threads,
            std::array<std::uint64_t *, 2> space);

  // For each new slot, the old slot of its atom. Padding repeats the cluster's last atom.
  const std::vector<int> &sources() const { return source; }
  // For each cluster, its occupied slots as the columns of a tile mask.
  const std::uint16_t *occupied() const { return column_bits.data(); }
  const int *bottoms() const { return bottom.data(); }
  const int *tops() const { return top.data(); }
  int clusters() const { return static_cast<int>(column_bits.size()); }
  int owned_clusters() const { return nowned; }
  int height_bins() const { return bins[2]; }
  // Whether a search compares only atoms that fixed-point coordinates can tell apart.
  bool is_fine() const { return fine; }
  bool is_sparse() const { return table.empty(); }

  int column_of(int cluster) const;
  int column_end(int column) const { return columns[column + 1].first; }
  // The ranges to search from a column, each pair of columns once, grouped by image.
  void candidates(int column, std::vector<Candidate> &out) const;

  double bytes() const;

  CellLayout layout;

 private:
  struct Column {
    std::uint64_t key;
    int first;
  };

  void choose_axes(const Slots &slots, int dimension);
  void choose_bins(int slots, int dimension);
  std::uint64_t column_key(bool ghost, int row, int place) const;
  void cut_clusters(const std::uint64_t *items, int natoms);
  void index_columns(int natoms);
  int find_column(std::uint64_t key) const;

  Frame frame{};
  double reach = 0.0, density = 0.0;
  // Grid axes: across rows of columns, along a row, and along a column.
  int axis[3] = {}, bins[3] = {}, bits[3] = {};
  double bin_size[3] = {};
  int slot_bits = 0, nowned = 0;
  bool fine = true;
  std::vector<Column> columns;    // ends in a sentinel
  std::vector<int> table;         // of a dense grid: by key, the column or -1
  Stencil stencil;
  std::vector<int> source, bottom, top;
  std::vector<std::uint16_t> column_bits;
};

}    // namespace fuse::cpu

#endif
