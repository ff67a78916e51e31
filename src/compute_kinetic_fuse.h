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

#include <new>
#include <typeinfo>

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

// These set a compute's result and return true, but only while fused stages run.
bool fuse_scalar_from_pass(ComputeTemp &compute);
bool fuse_vector_from_pass(ComputeTemp &compute);

// Has `make` build a new compute, with the same settings, in the place of each one of a class.
using FuseComputeMaker = Compute *(*) (void *place, LAMMPS *, int, char **);
void fuse_remake_computes(LAMMPS *lmp, const std::type_info &stock, FuseComputeMaker make);

template <class Stock, class Fused> void fuse_upgrade_each(LAMMPS *lmp)
{
  static_assert(sizeof(Stock) == sizeof(Fused));
  fuse_remake_computes(lmp, typeid(Stock), [](void *place, LAMMPS *owner, int narg, char **arg) {
    return static_cast<Compute *>(new (place) Fused(owner, narg, arg));
  });
}

// Makes every stock temp and ke compute one of these. Call it before the computes' init().
void fuse_upgrade_computes(LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
#endif
