#ifndef LMP_FUSE_VIEW_STEPPER_H
#define LMP_FUSE_VIEW_STEPPER_H

#include "pointers.h"

#include <functional>
#include <memory>

namespace LAMMPS_NS {

class FuseHooks;
class FuseSession;
class FuseViewExecutor;

// The fixes' part in one run under KOKKOS. That package's loop keeps the step's order, the ghosts,
// the lists and the forces, and finds this in the place of all fixes.
class FuseViewStepper : protected Pointers {
 public:
  explicit FuseViewStepper(LAMMPS *lmp);
  ~FuseViewStepper() override;

  void stand_in_for_setup();
  void run(int nsteps, const std::function<void()> &kokkos_loop);

 private:
  void on_hook(int hook, int eflag, int vflag);
  void call_lammps(int hook, int eflag, int vflag);

  const std::shared_ptr<FuseSession> session;
  const std::unique_ptr<FuseHooks> hooks;
  std::unique_ptr<FuseViewExecutor> executor;
  bigint last_step = 0;
  bool in_step = false;
};

}    // namespace LAMMPS_NS

#endif
