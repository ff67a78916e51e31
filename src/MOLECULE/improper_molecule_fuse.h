#ifdef IMPROPER_CLASS
// clang-format off
ImproperStyle(cvff/fuse,FusedBonded<ImproperCvff>);
ImproperStyle(harmonic/fuse,FusedBonded<ImproperHarmonic>);
// clang-format on
#else

#ifndef LMP_IMPROPER_MOLECULE_FUSE_H
#define LMP_IMPROPER_MOLECULE_FUSE_H

#include "MOLECULE/improper_cvff.h"
#include "MOLECULE/improper_harmonic.h"
#include "fuse_bonded.h"

namespace LAMMPS_NS {

FuseTermRows fuse_rows_of(const ImproperCvff &stock, int type);
FuseTermRows fuse_rows_of(const ImproperHarmonic &stock, int type);

}    // namespace LAMMPS_NS

#endif
#endif
