#ifndef FUSE_GPU_TERM_LISTS_H
#define FUSE_GPU_TERM_LISTS_H

#include "gpu/atom_rows.h"
#include "gpu/results.h"

#include <deque>

namespace fuse::gpu {

// The terms on a device. They name atoms by host index, so a sort leaves them as they are.
class TermLists {
 public:
  explicit TermLists(AtomRows &atoms) : atoms(atoms), device(atoms.device) {}

  void set(const std::vector<TermSet> &next);
  TermKind kind(int set) const { return sets[set].kind; }
  // Sets the rows of `out`, or adds to their forces, and queues the sums.
  void run(const Evaluation &evaluation, Shuffles shuffles, const Array &out, Results &results);

 private:
  struct Set {
    explicit Set(Device &device) :
        starts(device), entries(device), records(device), coefficients(device)
    {
    }
    TermKind kind{};
    int lanes = 1;
    bool empty = true;
    Array starts, entries, records, coefficients;
  };

  AtomRows &atoms;
  Device &device;
  std::deque<Set> sets;
  Array block_sums{device};
};

}    // namespace fuse::gpu

#endif
