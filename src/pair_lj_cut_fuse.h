#ifdef PAIR_CLASS
// clang-format off
PairStyle(lj/cut/fuse,PairLJCutFuse);
// clang-format on
#else

#ifndef LMP_PAIR_LJ_CUT_FUSE_H
#define LMP_PAIR_LJ_CUT_FUSE_H

#include "fuse_pair.h"
#include "pair_lj_cut.h"

namespace LAMMPS_NS {

class PairLJCutFuse : public FusedPair<PairLJCut> {
 public:
  using FusedPair::FusedPair;
  const char *formula() const override { return "lj_cut"; }
  void describe(int i, int j, fuse::Potential &potential) const override;
};

}    // namespace LAMMPS_NS

#endif
#endif
