#ifdef ANGLE_CLASS
// clang-format off
AngleStyle(charmm/fuse,FusedBonded<AngleCharmm>);
AngleStyle(cosine/fuse,FusedBonded<AngleCosine>);
AngleStyle(harmonic/fuse,FusedBonded<AngleHarmonic>);
// clang-format on
#else

#ifndef LMP_ANGLE_MOLECULE_FUSE_H
#define LMP_ANGLE_MOLECULE_FUSE_H

#include "MOLECULE/angle_charmm.h"
#include "MOLECULE/angle_cosine.h"
#include "MOLECULE/angle_harmonic.h"
#include "fuse_bonded.h"

namespace LAMMPS_NS {

FuseTermRows fuse_rows_of(const AngleCharmm &stock, int type);
FuseTermRows fuse_rows_of(const AngleCosine &stock, int type);
FuseTermRows fuse_rows_of(const AngleHarmonic &stock, int type);

}    // namespace LAMMPS_NS

#endif
#endif
