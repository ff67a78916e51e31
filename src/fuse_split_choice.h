#ifndef LMP_FUSE_SPLIT_CHOICE_H
#define LMP_FUSE_SPLIT_CHOICE_H

#include "pointers.h"
#include "split.h"

#include <functional>
#include <map>

namespace LAMMPS_NS {

struct FuseSettings;

// Whether a pair style runs split. Every rank comes to the same answer.
class FuseSplitChoice : protected Pointers {
 public:
  explicit FuseSplitChoice(LAMMPS *lmp) : Pointers(lmp) {}

  // Collective. Takes the user's word, an earlier measurement of such a system, or an estimate.
  void guess(const fuse::Potential &potential, double site_distance, const FuseSettings &settings);
  bool wants_measurement() const;
  // Collective. `seconds` is to time a step under the rule as it is then.
  void measure(const std::function<double()> &seconds);
  std::string describe() const;

  fuse::SplitRule rule;

 private:
  std::string kind, reason;
  bool is_open = false;
  std::map<std::string, double> gains;    // measured, by kind of system
};

}    // namespace LAMMPS_NS

#endif
