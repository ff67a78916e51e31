#ifdef PAIR_CLASS
// clang-format off
PairStyle(lj/charmm/coul/charmm/fuse,FusedPair<PairLJCharmmCoulCharmm>);
// clang-format on
#else

#ifndef LMP_PAIR_MOLECULE_FUSE_H
#define LMP_PAIR_MOLECULE_FUSE_H

#include "MOLECULE/pair_lj_charmm_coul_charmm.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

void fuse_describe(const PairLJCharmmCoulCharmm &stock, int i, int j, FuseInteraction &out);

}    // namespace LAMMPS_NS

#endif
#endif
