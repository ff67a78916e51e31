#ifdef DIHEDRAL_CLASS
// clang-format off
DihedralStyle(charmm/fuse,FusedBonded<DihedralCharmm>);
DihedralStyle(charmmfsw/fuse,FusedBonded<DihedralCharmmfsw>);
DihedralStyle(harmonic/fuse,FusedBonded<DihedralHarmonic>);
DihedralStyle(multi/harmonic/fuse,FusedBonded<DihedralMultiHarmonic>);
DihedralStyle(opls/fuse,FusedBonded<DihedralOPLS>);
// clang-format on
#else

#ifndef LMP_DIHEDRAL_MOLECULE_FUSE_H
#define LMP_DIHEDRAL_MOLECULE_FUSE_H

#include "MOLECULE/dihedral_charmm.h"
#include "MOLECULE/dihedral_charmmfsw.h"
#include "MOLECULE/dihedral_harmonic.h"
#include "MOLECULE/dihedral_multi_harmonic.h"
#include "MOLECULE/dihedral_opls.h"
#include "fuse_bonded.h"

namespace LAMMPS_NS {

FuseTermRows fuse_rows_of(const DihedralCharmm &stock, int type);
FuseTermRows fuse_rows_of(const DihedralCharmmfsw &stock, int type);
FuseTermRows fuse_rows_of(const DihedralHarmonic &stock, int type);
FuseTermRows fuse_rows_of(const DihedralMultiHarmonic &stock, int type);
FuseTermRows fuse_rows_of(const DihedralOPLS &stock, int type);
FuseEnds fuse_ends_of(const DihedralCharmm &stock);
FuseEnds fuse_ends_of(const DihedralCharmmfsw &stock);

}    // namespace LAMMPS_NS

#endif
#endif
