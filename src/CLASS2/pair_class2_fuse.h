#ifdef PAIR_CLASS
// clang-format off
PairStyle(lj/class2/coul/long/fuse,FusedPair<PairLJClass2CoulLong>);
// clang-format on
#else

#ifndef LMP_PAIR_CLASS2_FUSE_H
#define LMP_PAIR_CLASS2_FUSE_H

#include "CLASS2/pair_lj_class2_coul_long.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

void fuse_describe(const PairLJClass2CoulLong &stock, int i, int j, FuseInteraction &out);

}    // namespace LAMMPS_NS

#endif
#endif
