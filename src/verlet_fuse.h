#ifdef INTEGRATE_CLASS
// clang-format off
IntegrateStyle(verlet/fuse,VerletFuse);
// clang-format on
#else

#ifndef LMP_VERLET_FUSE_H
#define LMP_VERLET_FUSE_H

#include "verlet.h"

#include <memory>

namespace LAMMPS_NS {

class FuseResidentRun;
class FuseSession;

// Velocity Verlet that keeps the atoms in an engine where it can, and is stock Verlet otherwise.
class VerletFuse : public Verlet {
 public:
  // LAMMPS can call this while it is itself half built, so it does nothing.
  VerletFuse(LAMMPS *lmp, int narg, char **arg);
  ~VerletFuse() override;
  void init() override;
  void setup(int flag) override;
  void setup_minimal(int flag) override;
  void run(int nsteps) override;
  void force_clear() override;
  void cleanup() override;

 private:
  void choose_mode();

  std::shared_ptr<FuseSession> session;
  std::unique_ptr<FuseResidentRun> resident;
  bool just_set_up = false, stepping_on_host = false;
  bigint evaluations = 0;
};

}    // namespace LAMMPS_NS

#endif
#endif
