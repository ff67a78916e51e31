#ifdef PAIR_CLASS
// clang-format off
PairStyle(sph/heatconduction/fuse,FusedPair<PairSPHHeatConduction>);
PairStyle(sph/idealgas/fuse,FusedPair<PairSPHIdealGas>);
PairStyle(sph/rhosum/fuse,FusedPair<PairSPHRhoSum>);
PairStyle(sph/taitwater/fuse,FusedPair<PairSPHTaitwater>);
PairStyle(sph/taitwater/morris/fuse,FusedPair<PairSPHTaitwaterMorris>);
// clang-format on
#else

#ifndef LMP_PAIR_SPH_FUSE_H
#define LMP_PAIR_SPH_FUSE_H

#include "SPH/pair_sph_heatconduction.h"
#include "SPH/pair_sph_idealgas.h"
#include "SPH/pair_sph_rhosum.h"
#include "SPH/pair_sph_taitwater.h"
#include "SPH/pair_sph_taitwater_morris.h"
#include "fuse_pair.h"

namespace LAMMPS_NS {

#define FUSE_SPH_STYLE(Stock)                                                 \
  void fuse_describe(const Stock &stock, int i, int j, FuseInteraction &out); \
  std::string fuse_obstacle(const Stock &stock);                              \
  std::shared_ptr<FuseFluid> fuse_fluid(Stock &stock);    // NOLINT(bugprone-macro-parentheses)
FUSE_SPH_STYLE(PairSPHHeatConduction)
FUSE_SPH_STYLE(PairSPHIdealGas)
FUSE_SPH_STYLE(PairSPHRhoSum)
FUSE_SPH_STYLE(PairSPHTaitwater)
FUSE_SPH_STYLE(PairSPHTaitwaterMorris)
#undef FUSE_SPH_STYLE

}    // namespace LAMMPS_NS

#endif
#endif
