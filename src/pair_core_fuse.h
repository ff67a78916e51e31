#ifdef PAIR_CLASS
// clang-format off
PairStyle(coul/cut/fuse,FusedPair<PairCoulCut>);
PairStyle(lj/cut/fuse,FusedPair<PairLJCut>);
PairStyle(lj/cut/coul/cut/fuse,FusedPair<PairLJCutCoulCut>);
// clang-format on
#else

#ifndef LMP_PAIR_CORE_FUSE_H
#define LMP_PAIR_CORE_FUSE_H

#include "fuse_pair.h"
#include "pair_coul_cut.h"
#include "pair_lj_cut.h"
#include "pair_lj_cut_coul_cut.h"

namespace LAMMPS_NS {

void fuse_describe(const PairCoulCut &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCut &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCutCoulCut &stock, int i, int j, FuseInteraction &out);

}    // namespace LAMMPS_NS

#endif
#endif
