#ifdef FIX_CLASS
// clang-format off
FixStyle(shake/fuse,FusedFix<FixShake>);
// clang-format on
#else

#ifndef LMP_FIX_SHAKE_FUSE_H
#define LMP_FIX_SHAKE_FUSE_H

#include "RIGID/fix_shake.h"
#include "fuse_fix.h"

#endif
#endif
