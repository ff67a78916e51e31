#ifdef PAIR_CLASS
// clang-format off
PairStyle(lj/cut/coul/debye/fuse,FusedPair<PairLJCutCoulDebye>);
PairStyle(lj/cut/coul/dsf/fuse,FusedPair<PairLJCutCoulDSF>);
// clang-format on
#else

#ifndef LMP_PAIR_EXTRA_FUSE_H
#define LMP_PAIR_EXTRA_FUSE_H

#include "EXTRA-PAIR/pair_lj_cut_coul_debye.h"
#include "EXTRA-PAIR/pair_lj_cut_coul_dsf.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

void fuse_describe(const PairLJCutCoulDebye &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCutCoulDSF &stock, int i, int j, FuseInteraction &out);

}    // namespace LAMMPS_NS

#endif
#endif
