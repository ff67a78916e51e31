#include "fix_fuse.h"

#include "error.h"
#include "fuse_session.h"

#include <cstring>

using namespace LAMMPS_NS;

FixFuse::FixFuse(LAMMPS *lmp, int narg, char **arg) : Fix(lmp, narg, arg)
{
  if (narg != 3)
    error->all(FLERR, "Fix fuse takes no arguments; settings belong to the fuse command");
  if (igroup != 0)
    error->all(FLERR, "Fix fuse must be on group all; each fused fix keeps its own group");
  FuseSession::activate(lmp);
}

// Restart files store this name, and other styles look for it. A fix that was asked for by our
// name and stores nothing keeps ours, so that a second such line can replace it.
void LAMMPS_NS::fuse_adopt_fix(Fix &fix, LAMMPS *lmp)
{
  FuseSession::activate(lmp);
  const bool by_suffix = utils::strip_style_suffix(fix.style, lmp) != fix.style;
  if (by_suffix || fix.restart_global || fix.restart_peratom) *std::strrchr(fix.style, '/') = '\0';
}
