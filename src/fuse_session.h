#ifndef LMP_FUSE_SESSION_H
#define LMP_FUSE_SESSION_H

#include "fuse_settings.h"
#include "lmptype.h"

#include <memory>
#include <string>
#include <vector>

namespace LAMMPS_NS {

class FusePairDriver;

// What FUSE's styles share in one LAMMPS instance. `clear` starts a new one.
class FuseSession {
 public:
  // Collective on first use, when it reads FUSE_OPTIONS.
  static std::shared_ptr<FuseSession> of(LAMMPS *lmp);

  // The session, after putting verlet/fuse in the place of plain verlet and having the commands
  // that run a simulation end in a summary.
  static std::shared_ptr<FuseSession> activate(LAMMPS *lmp);

  // Collective. Stops with the choices if the device is absent.
  void configure(const std::vector<std::string> &words, const std::string &origin, LAMMPS *lmp);

  FuseSettings settings;
  bool active = false;
  int rank_on_node = 0;
  std::vector<FusePairDriver *> drivers;

  // While time steps run in host mode, a number that changes just before each step's own force
  // evaluation; otherwise 0.
  bigint own_evaluation = 0;

  // The run style's part of the summary.
  std::string mode;
  std::vector<std::string> passes, obstacles;
};

}    // namespace LAMMPS_NS

#endif
