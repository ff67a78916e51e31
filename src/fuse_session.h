#ifndef LMP_FUSE_SESSION_H
#define LMP_FUSE_SESSION_H

#include "fuse_settings.h"
#include "lmptype.h"

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace LAMMPS_NS {

class FuseDriver;
class FuseStageQueue;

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
  std::vector<FuseDriver *> drivers;
  // A driver with no pair style, for bonded terms or a mesh beside a stock one. Its users keep it.
  std::shared_ptr<FuseDriver> bare_driver(LAMMPS *lmp);

  // Evaluations of the kernels that are not for pairs, by name, for the summary.
  std::map<std::string_view, bigint> kernels;

  // Only a time step's own force evaluation is ever mixed.
  bool in_own_evaluation = false;

  // `fuse check` as of the latest set-up, which had to ask LAMMPS for lists.
  int check_period = 0;
  bool runs_stock_code = false;    // for that check

  // Where temperature computes get their sums; null unless fused code is calling them.
  FuseStageQueue *queue = nullptr;

  // Noise is keyed on the step, so it would repeat when the step goes back, but for the epoch.
  bigint latest_step = 0;
  unsigned noise_epoch = 0;

  // The run style's part of the summary: why the run is in host mode, and all other lines.
  std::string mode, checked;
  std::vector<std::string> obstacles, remarks;

 private:
  std::weak_ptr<FuseDriver> bare;
};

}    // namespace LAMMPS_NS

#endif
