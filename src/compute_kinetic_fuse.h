#ifdef COMPUTE_CLASS
// clang-format off
ComputeStyle(ke/fuse,ComputeKEFuse);
ComputeStyle(temp/fuse,ComputeTempFuse);
// clang-format on
#else

#ifndef LMP_COMPUTE_KINETIC_FUSE_H
#define LMP_COMPUTE_KINETIC_FUSE_H

#include "compute_ke.h"
#include "compute_temp.h"

namespace LAMMPS_NS {

// While fused stages run, these take their sums from a pass. Otherwise they are their parents.
// They have no members of their own; see fuse_upgrade_computes().

class ComputeTempFuse final : public ComputeTemp {
 public:
  using ComputeTemp::ComputeTemp;
  double compute_scalar() override;
  void compute_vector() override;
};

class ComputeKEFuse final : public ComputeKE {
 public:
  using ComputeKE::ComputeKE;
  double compute_scalar() override;
};

// Makes every stock temp and ke compute one of these. Call it before the computes' init().
void fuse_upgrade_computes(LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
#endif
