#ifndef FUSE_CPU_ATOM_ROWS_H
#define FUSE_CPU_ATOM_ROWS_H

#include "cpu/clusters.h"
#include "cpu/grid.h"
#include "cpu/zeroed_array.h"

#include <vector>

namespace fuse::cpu {

// The per-atom values of the CPU engine, by slot, and their way to and from the host's order.
// A padding slot has index -1, is in no group, and sits on an atom of its cluster.
class AtomRows {
 public:
  explicit AtomRows(int threads) : threads(threads) {}

  // Takes positions and types in the host's order.
  void load(const HostAtoms &atoms);
  void take_charge(int columns, int images);
  // Returns false if an atom cannot be brought into the box.
  bool wrap(const Frame &frame);
  // Follows a sort, and notes the positions as those of the lists.
  void permute(const Grid &grid);

  void upload(Field field, const double *values);
  void upload(Label label, const int *values);
  void download(Field field, double *values);
  std::vector<int64> take_crossings();

  void reserve_answers(int rows);
  BlockRows rows_from(int cluster) const;
  Grid::Slots slots() const;
  double bytes() const;
  void check(const Pass &pass, int ntypes) const;

  // Starts an exchange if the ghosts are stale, and returns whether it did.
  bool send_halo();
  void receive_halo();
  GhostState ghosts;

 private:
  template <class T> void permute_row(ZeroedArray<T> &row, ZeroedArray<T> &to, const int *source);
  ZeroedArray<double> *rows_of(Field field);
  std::size_t padded() const;

  const int threads;
  int nlocal = 0, natoms = 0, count = 0;
  bool dynamic = false;    // the engine is in charge of the atoms
  int ncolumns = 0, images = -1;
  ZeroedArray<double> state[STATE_ROWS], hold[3], answers[ANSWER_ROWS], extra[Columns::MAX], spare;
  ZeroedArray<int> labels[LABEL_ROWS], spare_label;

  std::vector<int> slot_of;    // by host index; only with a halo
  std::vector<double> outgoing, incoming;
  int halo_width = 0;
  std::vector<int64> crossings;    // by host index
};

}    // namespace fuse::cpu

#endif
