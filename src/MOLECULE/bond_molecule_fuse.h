#ifdef BOND_CLASS
// clang-format off
BondStyle(fene/fuse,FusedBonded<BondFENE>);
BondStyle(harmonic/fuse,FusedBonded<BondHarmonic>);
// clang-format on
#else

#ifndef LMP_BOND_MOLECULE_FUSE_H
#define LMP_BOND_MOLECULE_FUSE_H

#include "MOLECULE/bond_fene.h"
#include "MOLECULE/bond_harmonic.h"
#include "fuse_bonded.h"

namespace LAMMPS_NS {

FuseTermRows fuse_rows_of(const BondFENE &stock, int type);
FuseTermRows fuse_rows_of(const BondHarmonic &stock, int type);

}    // namespace LAMMPS_NS

#endif
#endif
