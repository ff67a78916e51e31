#ifdef FIX_CLASS
// clang-format off
FixStyle(sph/fuse,FusedFix<FixSPH>);
FixStyle(sph/stationary/fuse,FusedFix<FixSPHStationary>);
// clang-format on
#else

#ifndef LMP_FIX_SPH_FUSE_H
#define LMP_FIX_SPH_FUSE_H

#include "SPH/fix_sph.h"
#include "SPH/fix_sph_stationary.h"
#include "fuse_fix.h"

#endif
#endif
