#ifndef LMP_FUSE_VIEWS_H
#define LMP_FUSE_VIEWS_H

// What the rest of FUSE knows of src/kokkos, which is built only beside the KOKKOS package.

#include "lmptype.h"

#include <memory>
#include <string>

namespace fuse {
class Potential;
}

namespace LAMMPS_NS {

class LAMMPS;
class Pair;

// A pair style's forces, from KOKKOS's views and lists. While it lives, the style has the execution
// space and the masks of one of KOKKOS's own.
class FuseViewPair {
 public:
  virtual ~FuseViewPair() = default;
  // `self` is the energy of a unit charge alone. Without `weighs`, special bonds only exclude.
  virtual void load(const fuse::Potential &potential, double self, bool weighs) = 0;
  virtual void compute(int eflag, int vflag) = 0;
  virtual std::string summary(bigint evaluations) const = 0;

  // Null unless this style is to run on views. Call it after the stock init_style().
  static std::unique_ptr<FuseViewPair> take_over(LAMMPS *lmp, Pair &pair);

  // src/kokkos sets these as it is loaded.
  static std::unique_ptr<FuseViewPair> (*make)(LAMMPS *, Pair &);
  static bool views_are_on_device;
};

// KOKKOS's list of the terms of a family (1 for bonds to 4 for impropers), with one row after another.
// src/kokkos sets it as it is loaded.
extern int *(*fuse_terms_on_views)(const LAMMPS *lmp, std::size_t family);

// Why `device kokkos` cannot be had, or nothing.
std::string fuse_why_no_views(const LAMMPS *lmp);

// The parent's name for a KOKKOS class that keeps its parent's physics and settings, so that the
// parent's stages serve. Any other name comes back as it is.
std::string fuse_without_kokkos(const std::string &class_name);

}    // namespace LAMMPS_NS

#endif
