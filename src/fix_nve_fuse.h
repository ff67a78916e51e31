#ifdef FIX_CLASS
// clang-format off
FixStyle(nve/fuse,FixNVEFuse);
// clang-format on
#else

#ifndef LMP_FIX_NVE_FUSE_H
#define LMP_FIX_NVE_FUSE_H

#include "fix_nve.h"
#include "fuse_session.h"

namespace LAMMPS_NS {

// The run style turns this fix, like its parent, into stages. In host mode it is its parent.
class FixNVEFuse : public FixNVE {
 public:
  FixNVEFuse(LAMMPS *lmp, int narg, char **arg) : FixNVE(lmp, narg, arg)
  {
    FuseSession::activate(lmp);
  }
};

}    // namespace LAMMPS_NS

#endif
#endif
