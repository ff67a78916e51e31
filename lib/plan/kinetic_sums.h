#ifndef FUSE_PLAN_KINETIC_SUMS_H
#define FUSE_PLAN_KINETIC_SUMS_H

#include "plan/stage.h"

#include <algorithm>
#include <array>
#include <vector>

namespace fuse {

// The kinetic tensors of groups, for as long as they are known. Scaling velocities changes them
// in a known way, which saves a barostat a third sweep in each step.
class KineticSums {
 public:
  using Tensor = std::array<double, 6>;
  static constexpr int ALL = 1;    // the bit of the group that has every atom

  const Tensor *find(int groupbit) const
  {
    const auto found = std::find_if(known.begin(), known.end(),
                                    [=](const Entry &entry) { return entry.groupbit == groupbit; });
    return found == known.end() ? nullptr : &found->tensor;
  }

  void store(int groupbit, const Tensor &tensor) { known.push_back({groupbit, tensor}); }
  void forget() { known.clear(); }

  void follow(const Stage &stage)
  {
    if (known.empty() || !(stage.info().writes & USES_V)) return;
    if (stage.kind != StageKind::scale_velocity) return forget();
    const double gain = stage.args[0] * stage.args[0];
    const Tensor *scaled = find(stage.groupbit);
    std::vector<Entry> after;
    for (Entry entry : known) {
      const bool inside = stage.groupbit == ALL || stage.groupbit == entry.groupbit;
      if (!inside && !(entry.groupbit == ALL && scaled)) continue;
      for (int n = 0; n < 6; n++)
        entry.tensor[n] =
            inside ? entry.tensor[n] * gain : entry.tensor[n] + (gain - 1.0) * (*scaled)[n];
      after.push_back(entry);
    }
    known = after;
  }

 private:
  struct Entry {
    int groupbit;
    Tensor tensor;
  };
  std::vector<Entry> known;
};

}    // namespace fuse

#endif
