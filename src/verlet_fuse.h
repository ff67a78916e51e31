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

class FuseDriver;
class FuseMirror;
class FuseSession;
class FuseStepper;

// Velocity Verlet with fused stages, and with the atoms in an engine where the script allows.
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
  friend class FuseCheck;
  friend class FuseStepper;
  void forget_run();

  std::shared_ptr<FuseSession> session;
  std::shared_ptr<FuseDriver> bare;    // see FuseSession
  std::unique_ptr<FuseMirror> mirror;
  std::unique_ptr<FuseStepper> prepared;    // by set-up, for the run that follows it
  FuseStepper *setting_up = nullptr;
};

}    // namespace LAMMPS_NS

#endif
#endif
