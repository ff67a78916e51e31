#ifdef PAIR_CLASS
// clang-format off
PairStyle(eam/fuse,FusedPair<PairEAM>);
PairStyle(eam/alloy/fuse,FusedEAMAlloy);
PairStyle(eam/fs/fuse,FusedEAMFS);
PairStyle(sw/fuse,FusedPair<PairSW>);
PairStyle(tersoff/fuse,FusedPair<PairTersoff>);
// clang-format on
#else

#ifndef LMP_PAIR_MANYBODY_FUSE_H
#define LMP_PAIR_MANYBODY_FUSE_H

#include "MANYBODY/pair_eam_alloy.h"
#include "MANYBODY/pair_eam_fs.h"
#include "MANYBODY/pair_sw.h"
#include "MANYBODY/pair_tersoff.h"
#include "fuse_pair.h"
#include "fuse_versions.h"

namespace LAMMPS_NS {

using FusedEAMAlloy = FuseOverEAM<FusedPair, PairEAMAlloy, PairEAM>;
using FusedEAMFS = FuseOverEAM<FusedPair, PairEAMFS, PairEAM>;

void fuse_describe(const PairEAM &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairSW &stock, int i, int j, FuseInteraction &out);
void fuse_describe(const PairTersoff &stock, int i, int j, FuseInteraction &out);
std::string fuse_obstacle(const PairEAM &stock);
std::string fuse_obstacle(const PairSW &stock);
std::string fuse_obstacle(const PairTersoff &stock);

}    // namespace LAMMPS_NS

#endif
#endif
