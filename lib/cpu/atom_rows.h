#ifndef FUSE_CPU_ATOM_ROWS_H
#define FUSE_CPU_ATOM_ROWS_H

#include "cpu/clusters.h"
#include "cpu/grid.h"
#include "cpu/zeroed_array.h"

#include <tuple>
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
  // Lends the rows of the lists' positions, until permute().
  std::array<std::uint64_t *, 2> sorting_space();
  // Follows a sort, and notes the positions as those of the lists.
  void permute(const Grid &grid);

  void upload(Field field, const double *values);
  void upload(Label label, const int *values);
  void download(Field field, double *values);
  std::vector<int64> take_crossings();

  void set_charges(const double *values);
  // By slot, and 0 for padding.
  template <class T> const T *charges();

  // For a part of a split potential: takes the members' positions, and gives them its answers.
  void follow(AtomRows &whole, const std::vector<int> &members, bool on_sites);
  void add_answers_to(AtomRows &whole, const std::vector<int> &members, int rows) const;

  // See Force::Share and Force::Moments.
  void share(const Vec3 &factors);
  void add_moments(bool on_sites, double *totals);

  void reserve_answers(int rows);
  // Makes room for the first `last` rows, and zeroes those from `first` on.
  void clear_answers(int first, int last);
  void clear_offsets();
  ZeroedArray<double> *rows_of(Field field);
  // The length of a row.
  std::size_t padded() const;
  int owned_slots() const { return owned; }
  const int *slots_by_index();
  BlockRows rows_from(int cluster) const;
  Grid::Slots slots() const;
  double bytes() const;
  void check(const Pass &pass, int ntypes) const;

  // Starts an exchange if the ghosts are stale, and returns whether it did.
  bool send_halo();
  void receive_halo();
  // Gives the ghosts their owners' values of some rows.
  void relay(ZeroedArray<double> *rows, int width);
  // The same for any `width` doubles, which pack(slot, out) gives and unpack(slot, in) takes.
  template <class Pack, class Unpack> void relay(std::size_t width, Pack pack, Unpack unpack)
  {
    if (!ghosts.relay) return;
    const int *const slots = slots_by_index();
    const std::vector<int> &sent = ghosts.relay->sent;
    outgoing.resize(sent.size() * width);
    incoming.resize((natoms - nlocal) * width);
    for (std::size_t n = 0; n < sent.size(); n++) pack(slots[sent[n]], &outgoing[n * width]);
    ghosts.relay->start(outgoing.data(), incoming.data(), static_cast<int>(width));
    ghosts.relay->finish();
    for (int n = 0; n < natoms - nlocal; n++) unpack(slots[nlocal + n], &incoming[n * width]);
  }
  // Adds the ghosts' values of some rows to their owners'.
  void relay_back(ZeroedArray<double> *rows, int width);
  GhostState ghosts;

  ZeroedArray<double> shared[SHARED_ROWS], offsets[3];

 private:
  template <class T> struct Charges {
    ZeroedArray<T> sorted;
    bool current = false;
  };
  void forget_sorted_charges()
  {
    std::get<0>(charge_by_slot).current = std::get<1>(charge_by_slot).current = false;
  }
  template <class Copy> void for_each_value(Field field, unsigned limit, Copy copy);
  template <class T> void permute_row(ZeroedArray<T> &row, ZeroedArray<T> &to, const int *source);

  const int threads;
  int nlocal = 0, natoms = 0, count = 0, owned = 0;
  bool dynamic = false;    // the engine is in charge of the atoms
  int ncolumns = 0, images = -1;
  ZeroedArray<double> state[STATE_ROWS], hold[3], answers[ANSWER_ROWS], extra[Columns::MAX];
  ZeroedArray<int> labels[LABEL_ROWS], spare_label;

  std::vector<int> slot_of;    // by host index plus one; empty until it is needed
  std::vector<double> charge_by_index;
  std::tuple<Charges<float>, Charges<double>> charge_by_slot;
  std::vector<double> outgoing, incoming;
  int halo_width = 0;
  std::vector<int64> crossings;    // by host index
};

}    // namespace fuse::cpu

#endif
