#include "cpu/term_lists.h"

#include "cpu/loops.h"
#include "cpu/parallel.h"

#include <algorithm>

namespace fuse::cpu {
namespace {

int range_start(const AtomRows &atoms, long thread, int threads)
{
  return static_cast<int>(atoms.owned_slots() * thread / threads);
}

}    // namespace

void TermLists::set(const std::vector<TermSet> &next)
{
  sets = next.data();
  shares.resize(next.size() * threads);
  stale = true;
}

void TermLists::find_slots(AtomRows &atoms)
{
  const int *const slot_of = atoms.slots_by_index();
  for_each_share(threads, [&](int t) {
    const unsigned first = range_start(atoms, t, threads);
    const unsigned range = range_start(atoms, t + 1, threads) - first;
    for (std::size_t n = 0; n < shares.size() / threads; n++) {
      const TermSet &set = sets[n];
      Share &share = shares[n * threads + t];
      const std::size_t width = set.width(), count = set.count();
      std::size_t kept = 0;
      for (std::size_t term = 0; term < count; term++) {
        if (kept >= share.numbers.size() || (kept + 1) * width > share.records.size()) {
          share.numbers.resize(kept + count / threads / 8 + 64);
          share.records.resize(share.numbers.size() * width);
        }
        const int *in = &set.records[term * width];
        int *out = &share.records[kept * width];
        bool mine = false;
        for (std::size_t a = 0; a + 1 < width; a++) {
          out[a] = slot_of[in[a]];
          mine |= out[a] - first < range;
        }
        out[width - 1] = in[width - 1];
        share.numbers[kept] = static_cast<int>(term);
        kept += mine;
      }
      share.numbers.resize(kept);
    }
  });
  stale = false;
}

void TermLists::run(const Evaluation &evaluation, AtomRows &atoms, ZeroedArray<double> *out,
                    double *totals, std::vector<Trouble> &troubles)
{
  if (stale) find_slots(atoms);
  const BlockRows rows = atoms.rows_from(0);
  TermAtoms all{{}, {}, {}, rows.answers[ROW_ENERGY], {}, 0, 0, evaluation.box};
  for (int k = 0; k < 3; k++) {
    all.x[k] = rows.state[ROW_X + k];
    all.f[k] = out[k].data();
  }
  for (int k = 0; k < SHARED_ROWS; k++) all.shared[k] = atoms.shared[k].data();
  std::copy_n(rows.answers + ROW_VIRIAL, 6, all.virial);

  struct alignas(64) Found {
    double sums[SUMS] = {};
    std::vector<Trouble> troubles;
  };
  std::vector<Found> found(threads);
  const Share *mine = &shares[static_cast<std::size_t>(evaluation.which) * threads];
  for_each_share(threads, [&](int t) {
    TermAtoms some = all;
    some.first = range_start(atoms, t, threads);
    some.last = range_start(atoms, t + 1, threads);
    add_terms(sets[evaluation.which], mine[t].records.data(),
              static_cast<int>(mine[t].numbers.size()), some, evaluation.tally, found[t].sums,
              found[t].troubles);
  });
  for (int t = 0; t < threads; t++) {
    for (int n = 0; n < SUMS; n++) totals[n] += found[t].sums[n];
    for (const Trouble &trouble : found[t].troubles)
      troubles.push_back(
          {evaluation.which, mine[t].numbers[trouble.term], evaluation.step, trouble.value});
  }
}

}    // namespace fuse::cpu
