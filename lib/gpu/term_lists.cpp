#include "gpu/term_lists.h"

#include <algorithm>
#include <numeric>

namespace fuse::gpu {

void TermLists::set(const std::vector<TermSet> &next)
{
  const int nlocal = atoms.sizes.nlocal;
  while (sets.size() < next.size()) sets.emplace_back(device);
  for (std::size_t n = 0; n < next.size(); n++) {
    const TermSet &from = next[n];
    if (from.count() >= 1 << 29)
      throw std::runtime_error("over 2^29 terms of one kind on a device");
    const auto for_each_entry = [&](auto action) {
      const int *record = from.records.data();
      for (int term = 0; term < from.count(); term++, record += from.width())
        for (int place = 0; place < from.info().atoms; place++)
          if (record[place] < nlocal) action(record[place], 4 * term + place);
    };
    // After the second loop, each atom's start has moved on to where the next one's was.
    std::vector<int> starts(nlocal + 2);
    for_each_entry([&](int atom, int) { starts[atom + 2]++; });
    const int most = *std::ranges::max_element(starts);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> entries(starts.back());
    for_each_entry([&](int atom, int entry) { entries[starts[atom + 1]++] = entry; });

    Set &set = sets[n];
    set.kind = from.kind;
    set.lanes = most > 6 ? 4 : 1;
    set.empty = entries.empty();
    set.starts.write(starts);
    set.entries.write(entries);
    set.records.write(from.records);
    set.coefficients.write(from.coefficients);
  }
}

void TermLists::run(const Evaluation &evaluation, Shuffles shuffles, const Array &out,
                    Results &results)
{
  const Set &set = sets[evaluation.which];
  const int count = evaluation.tally == Tally::None ? 0 : SUMS;
  const bool adds = evaluation.adds && evaluation.writes_forces;
  if (set.empty && adds && evaluation.tally != Tally::PerAtom)
    return results.add(block_sums, 0, count);

  Variant variant;
  variant.file = "terms.cl";
  variant.shuffles = shuffles;
  variant.term = set.kind;
  variant.lanes = set.lanes;
  variant.tally = evaluation.tally;
  // store_answers halves energies and virials, as befits pairs.
  const double share = 2.0 / term_info(set.kind).atoms;
  PairArgs args{};
  args.to_force = 1.0;
  args.to_energy = args.to_virial = share;
  args.adds = adds;

  const std::size_t threads = static_cast<std::size_t>(atoms.sizes.nlocal) * set.lanes;
  const int blocks = static_cast<int>(blocks_for(threads));
  block_sums.reserve(sizeof(double) * count * blocks);
  device.launch(variant, "add_terms", threads,
                {atoms.sizes, args, evaluation.box, evaluation.which, evaluation.step, *set.starts,
                 *set.entries, *set.records, *set.coefficients, atoms.slots(), *atoms.labels,
                 *atoms.state, *atoms.shared, *out, *block_sums, results.trouble_log()});
  results.add(block_sums, blocks, count);
}

}    // namespace fuse::gpu
