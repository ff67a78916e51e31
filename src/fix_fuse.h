#ifdef FIX_CLASS
// clang-format off
FixStyle(fuse,FixFuse);
FixStyle(addforce/fuse,FusedFix<FixAddForce>);
FixStyle(aveforce/fuse,FusedFix<FixAveForce>);
FixStyle(deform/fuse,FusedFix<FixDeform>);
FixStyle(enforce2d/fuse,FusedFix<FixEnforce2D>);
FixStyle(gravity/fuse,FusedFix<FixGravity>);
FixStyle(langevin/fuse,FusedFix<FixLangevin>);
FixStyle(momentum/fuse,FusedFix<FixMomentum>);
FixStyle(nph/fuse,FusedFix<FixNPH>);
FixStyle(npt/fuse,FusedFix<FixNPT>);
FixStyle(nve/fuse,FusedFix<FixNVE>);
FixStyle(nve/limit/fuse,FusedFix<FixNVELimit>);
FixStyle(nvt/fuse,FusedFix<FixNVT>);
FixStyle(press/berendsen/fuse,FusedFix<FixPressBerendsen>);
FixStyle(setforce/fuse,FusedFix<FixSetForce>);
FixStyle(spring/self/fuse,FusedFix<FixSpringSelf>);
FixStyle(temp/berendsen/fuse,FusedFix<FixTempBerendsen>);
FixStyle(temp/rescale/fuse,FusedFix<FixTempRescale>);
FixStyle(viscous/fuse,FusedFix<FixViscous>);
FixStyle(wall/lj126/fuse,FusedFix<FixWallLJ126>);
FixStyle(wall/lj93/fuse,FusedFix<FixWallLJ93>);
FixStyle(wall/reflect/fuse,FusedFix<FixWallReflect>);
// clang-format on
#else

#ifndef LMP_FIX_FUSE_H
#define LMP_FIX_FUSE_H

#include "fix_addforce.h"
#include "fix_aveforce.h"
#include "fix_deform.h"
#include "fix_enforce2d.h"
#include "fix_gravity.h"
#include "fix_langevin.h"
#include "fix_momentum.h"
#include "fix_nph.h"
#include "fix_npt.h"
#include "fix_nve.h"
#include "fix_nve_limit.h"
#include "fix_nvt.h"
#include "fix_press_berendsen.h"
#include "fix_setforce.h"
#include "fix_spring_self.h"
#include "fix_temp_berendsen.h"
#include "fix_temp_rescale.h"
#include "fix_viscous.h"
#include "fix_wall_lj126.h"
#include "fix_wall_lj93.h"
#include "fix_wall_reflect.h"
#include "fuse_fix.h"

namespace LAMMPS_NS {

// Asks for FUSE's run style, which does the fusing.
class FixFuse : public Fix {
 public:
  FixFuse(LAMMPS *lmp, int narg, char **arg);
  int setmask() override { return 0; }
};

}    // namespace LAMMPS_NS

#endif
#endif
