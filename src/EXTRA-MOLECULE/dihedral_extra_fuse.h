#ifdef DIHEDRAL_CLASS
// clang-format off
DihedralStyle(fourier/fuse,FusedBonded<DihedralFourier>);
// clang-format on
#else

#ifndef LMP_DIHEDRAL_EXTRA_FUSE_H
#define LMP_DIHEDRAL_EXTRA_FUSE_H

#include "EXTRA-MOLECULE/dihedral_fourier.h"
#include "fuse_bonded.h"

namespace LAMMPS_NS {

FuseTermRows fuse_rows_of(const DihedralFourier &stock, int type);

}    // namespace LAMMPS_NS

#endif
#endif
