#ifndef LMP_FUSE_MESH_H
#define LMP_FUSE_MESH_H

#include <memory>
#include <string>

namespace fuse {
struct Evaluation;
}

namespace LAMMPS_NS {

class FuseDriver;
class LAMMPS;

// What the sweeps need from FUSE's kspace styles, which are in a library of their own.
class FuseMesh {
 public:
  // The kspace style, if it is FUSE's and has no obstacle.
  static FuseMesh *of(LAMMPS *lmp);
  virtual ~FuseMesh() noexcept(false) = default;    // as in LAMMPS's own classes

  // Why the stock code has to run, or nothing.
  virtual std::string obstacle() const = 0;
  virtual FuseDriver &driver() = 0;

  // Sets the mesh and its ranks. Returns false if there is no charge.
  virtual bool describe(fuse::Evaluation &evaluation) = 0;
  virtual bool has_slab() const = 0;
  // Takes this rank's results of Force::Moments, and sets the slab's force. Collective.
  virtual void take_moments(const double *moments, fuse::Evaluation &evaluation) = 0;
  // Sets the style's sums from the results of Force::Gather, and adds what depends on no field.
  virtual void finish(const double *totals, double volume) = 0;
};

// The base by which a kspace style is known to be FUSE's.
class FuseMeshStyle {
 public:
  virtual FuseMesh &mesh() = 0;

 protected:
  ~FuseMeshStyle() = default;
};

}    // namespace LAMMPS_NS

#endif
