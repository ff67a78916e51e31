#ifndef LMP_FUSE_DEVICES_H
#define LMP_FUSE_DEVICES_H

#include "engine.h"

#include <memory>
#include <string>

namespace LAMMPS_NS {

class LAMMPS;
struct FuseSettings;

struct FuseEngine {
  std::unique_ptr<fuse::Engine> engine;
  std::string device;         // the one that `auto` came to
  std::string passed_over;    // why `auto` took no GPU, on a machine that seems to have one
};

// Both are collective, and stop with the choices if a named device is absent on any rank.
void fuse_require_device(const std::string &device, int rank_on_node, LAMMPS *lmp);
FuseEngine fuse_open_engine(const FuseSettings &settings, int rank_on_node, LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
