#ifndef LMP_FUSE_STEPPER_H
#define LMP_FUSE_STEPPER_H

#include "fuse_check.h"
#include "fuse_hooks.h"
#include "fuse_tallies.h"

#include <memory>

namespace LAMMPS_NS {

class FuseDriver;
class FuseMesh;
class FuseTopology;
class VerletFuse;

// The time steps of one run, in any of the three modes. In host mode it calls LAMMPS as stock
// Verlet does, but for the fixes that it has stages for.
class FuseStepper : protected Pointers {
 public:
  // `mirror` outlives a run, since ghosts may be left to a later one.
  FuseStepper(LAMMPS *lmp, VerletFuse &verlet, FuseSession &session,
              std::unique_ptr<FuseMirror> &mirror);

  // To be called in set-up, once LAMMPS has its lists.
  void prepare();
  // Chooses the mode. Unless set-up has just run, the caller may have changed any atom.
  void begin(bool after_setup);
  void run(int nsteps);

  FuseHooks hooks;

 private:
  FuseDriver *find_driver();
  void enter_engine();
  void step(bool is_last);
  bool needs_new_lists();
  double trigger_sq() const;
  void reneighbor();
  void reneighbor_on_host();
  void leave_engine(const std::string &why);
  void forces_in_engine(int eflag, int vflag);
  void check_forces();
  void forces_on_host();
  void write_output();
  void report(int nsteps);

  VerletFuse &verlet;
  FuseSession &session;
  std::unique_ptr<FuseMirror> &mirror;
  FuseStageQueue &queue;
  FuseCheck check;
  FuseDriver *driver = nullptr;    // outside host mode
  std::shared_ptr<FuseTopology> topology;
  FuseMesh *mesh = nullptr;
  FuseStyles all_styles;    // that take the engine's results
  FuseNeeds thermo_needs = FuseNeeds::Atoms;
  bigint driver_calls = 0;
  bool presumed = false;    // that the latest step's lists were good
};

}    // namespace LAMMPS_NS

#endif
