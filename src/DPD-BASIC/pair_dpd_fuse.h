#ifdef PAIR_CLASS
// clang-format off
PairStyle(dpd/fuse,FusedPair<PairDPD>);
PairStyle(dpd/tstat/fuse,FusedPair<PairDPDTstat>);
// clang-format on
#else

#ifndef LMP_PAIR_DPD_FUSE_H
#define LMP_PAIR_DPD_FUSE_H

#include "DPD-BASIC/pair_dpd.h"
#include "DPD-BASIC/pair_dpd_tstat.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

void fuse_describe(const PairDPD &stock, int i, int j, FuseInteraction &out);
std::string fuse_obstacle(const PairDPD &stock);
std::shared_ptr<FuseFluid> fuse_fluid(PairDPD &stock);

}    // namespace LAMMPS_NS

#endif
#endif
