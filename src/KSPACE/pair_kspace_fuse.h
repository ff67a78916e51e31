#ifdef PAIR_CLASS
// clang-format off
PairStyle(buck/coul/long/fuse,FusedPair<PairBuckCoulLong>);
PairStyle(coul/long/fuse,FusedPair<PairCoulLong>);
PairStyle(lj/charmm/coul/long/fuse,FusedPair<PairLJCharmmCoulLong>);
PairStyle(lj/charmmfsw/coul/long/fuse,FusedPair<PairLJCharmmfswCoulLong>);
PairStyle(lj/cut/coul/long/fuse,FusedPair<PairLJCutCoulLong>);
PairStyle(lj/cut/tip4p/long/fuse,FusedPair<PairLJCutTIP4PLong>);
// clang-format on
#else

#ifndef LMP_PAIR_KSPACE_FUSE_H
#define LMP_PAIR_KSPACE_FUSE_H

#include "KSPACE/pair_buck_coul_long.h"
#include "KSPACE/pair_coul_long.h"
#include "KSPACE/pair_lj_charmm_coul_long.h"
#include "KSPACE/pair_lj_charmmfsw_coul_long.h"
#include "KSPACE/pair_lj_cut_coul_long.h"
#include "KSPACE/pair_lj_cut_tip4p_long.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

void fuse_describe(const PairBuckCoulLong &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairCoulLong &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCharmmCoulLong &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCharmmfswCoulLong &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCutCoulLong &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCutTIP4PLong &stock, int i, int j, FuseInteraction &out);

}    // namespace LAMMPS_NS

#endif
#endif
