#ifndef LMP_FUSE_DETOUR_H
#define LMP_FUSE_DETOUR_H

#include "fix.h"

#include <functional>
#include <utility>
#include <vector>

namespace LAMMPS_NS {

// While it lives, LAMMPS's lists of the fixes to call in a time step hold only a relay to `handler`.
// They are whole again inside the handler, since Monte Carlo fixes go through them for an energy.
class FuseDetour : protected Pointers {
 public:
  using Handler = std::function<void(int hook, int eflag, int vflag)>;
  // These hooks reach the handler even if no fix has them.
  static constexpr int STAGED = FixConst::INITIAL_INTEGRATE | FixConst::POST_INTEGRATE |
      FixConst::POST_FORCE | FixConst::FINAL_INTEGRATE | FixConst::END_OF_STEP;

  FuseDetour(LAMMPS *lmp, Handler handler);
  ~FuseDetour() override;

 private:
  class Relay;
  void toggle();
  void handle(int hook, int eflag = 0, int vflag = 0);

  Handler handler;
  int slot, period = 1;
  bool diverted = false;
  // Members of Modify, each with the value that it does not have now.
  std::vector<std::pair<int *, int>> counts;
  std::vector<std::pair<int **, int *>> lists;
};

}    // namespace LAMMPS_NS

#endif
