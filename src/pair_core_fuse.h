#ifdef PAIR_CLASS
// clang-format off
PairStyle(born/fuse,FusedPair<PairBorn>);
PairStyle(buck/fuse,FusedPair<PairBuck>);
PairStyle(coul/cut/fuse,FusedPair<PairCoulCut>);
PairStyle(lj/cut/fuse,FusedPair<PairLJCut>);
PairStyle(lj/cut/coul/cut/fuse,FusedPair<PairLJCutCoulCut>);
PairStyle(lj/expand/fuse,FusedPair<PairLJExpand>);
PairStyle(morse/fuse,FusedPair<PairMorse>);
PairStyle(soft/fuse,FusedPair<PairSoft>);
PairStyle(table/fuse,FusedPair<PairTable>);
PairStyle(yukawa/fuse,FusedPair<PairYukawa>);
PairStyle(zbl/fuse,FusedPair<PairZBL>);
// clang-format on
#else

#ifndef LMP_PAIR_CORE_FUSE_H
#define LMP_PAIR_CORE_FUSE_H

#include "fuse_pair.h"
#include "pair_born.h"
#include "pair_buck.h"
#include "pair_coul_cut.h"
#include "pair_lj_cut.h"
#include "pair_lj_cut_coul_cut.h"
#include "pair_lj_expand.h"
#include "pair_morse.h"
#include "pair_soft.h"
#include "pair_table.h"
#include "pair_yukawa.h"
#include "pair_zbl.h"

namespace LAMMPS_NS {

void fuse_describe(const PairBorn &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairBuck &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairCoulCut &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCut &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJCutCoulCut &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairLJExpand &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairMorse &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairSoft &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairTable &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairYukawa &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairZBL &stock, int i, int j, FuseInteraction &out);
std::string fuse_obstacle(const PairTable &stock);

}    // namespace LAMMPS_NS

#endif
#endif
