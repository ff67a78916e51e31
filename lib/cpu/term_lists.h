#ifndef FUSE_CPU_TERM_LISTS_H
#define FUSE_CPU_TERM_LISTS_H

#include "cpu/atom_rows.h"

namespace fuse::cpu {

// The terms of the CPU engine, by slot. Each thread has a range of slots, and does every term that
// has an atom there, so no two threads write to one atom.
class TermLists {
 public:
  explicit TermLists(int threads) : threads(threads) {}

  void set(const std::vector<TermSet> &next);
  void note_sort() { stale = true; }
  TermKind kind(int set) const { return sets[set].kind; }

  // Adds a set to three rows, to the atoms' per-atom tallies if they are wanted, and to SUMS totals.
  void run(const Evaluation &evaluation, AtomRows &atoms, ZeroedArray<double> *out, double *totals,
           std::vector<Trouble> &troubles);

 private:
  struct Share {
    std::vector<int> records, numbers;
  };
  void find_slots(AtomRows &atoms);

  const int threads;
  const TermSet *sets = nullptr;    // the caller's
  std::vector<Share> shares;        // by set, then by thread
  bool stale = true;
};

}    // namespace fuse::cpu

#endif
