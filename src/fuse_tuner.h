#ifndef LMP_FUSE_TUNER_H
#define LMP_FUSE_TUNER_H

#include "fuse_settings.h"
#include "pointers.h"
#include "split.h"

#include <map>

namespace LAMMPS_NS {

// Makes all choices that change only the speed. Each is pinned by the user, remembered from a
// system of the same kind, timed, or left to a rule, in that order. Calls are collective, and every
// rank comes to the same answer.
class FuseTuner : protected Pointers {
 public:
  explicit FuseTuner(LAMMPS *lmp) : Pointers(lmp) {}

  // At the start of a run, before there are lists. Gives the engine its choices.
  void start(const fuse::Potential &potential, double site_distance, const FuseSettings &given,
             fuse::Engine &engine);
  // With the lists in place. `rebuild` is to make them anew under `rule`, and `step` to run a time
  // step that moves no atom.
  void tune(const std::function<void()> &rebuild, const std::function<void()> &step);
  std::vector<std::string> describe() const;

  fuse::SplitRule rule;

 private:
  // Keywords of the fuse command, with their values.
  using Picks = std::map<std::string, std::string>;
  class Trials;

  double estimate_split(const fuse::Potential &potential);
  bool is_open(const std::string &keyword) const;
  std::string value_in_use(const std::string &keyword) const;
  void apply();
  bool recall();

  FuseSettings settings;
  fuse::Engine *engine = nullptr;
  std::string kind, split_reason, origin;
  double split_cost = 0.0, cells_per_atom = 0.0;
  Picks picks;
  std::map<std::string, Picks> known;          // by kind of system
  std::map<std::string, double> step_times;    // the same, of those that were too slow to tune
};

}    // namespace LAMMPS_NS

#endif
