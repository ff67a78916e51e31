#ifndef LMP_FUSE_SWEEPS_H
#define LMP_FUSE_SWEEPS_H

#include "fuse_layers.h"
#include "fuse_tallies.h"
#include "plan/planner.h"
#include "pointers.h"

#include <memory>

namespace LAMMPS_NS {

class FuseDriver;
class FuseMesh;

// Queues the sweeps that make up one evaluation of the forces, and hands their results to the styles.
class FuseSweeps : protected Pointers {
 public:
  // `styles` are all whose results are to be new.
  FuseSweeps(LAMMPS *lmp, FuseDriver &driver, fuse::Planner &planner, int eflag, int vflag,
             FuseStyles styles);

  // There are no layers if only the mesh is wanted.
  // Unless they are `whole`, they lack the bonded terms, and a fluid adds to the rates that it finds.
  void add_forces(const std::vector<FuseLayer> &layers, FuseMesh *mesh, bool whole);
  // Adds the terms of a fix to the forces so far; see Force::Share.
  void add_constraints(const fuse::Vec3 &share);

 private:
  using Finish = std::function<void(const double *)>;
  fuse::Evaluation evaluation(fuse::Force force, int which = 0) const;
  void add_step(fuse::Evaluation step, fuse::Planner::Delivery delivery = nullptr);
  // All recipients but the first take the tallies at the forces' weight.
  void add(fuse::Evaluation forces, const FuseStyles &recipients, Finish finish = nullptr);
  void add_part(int part, const FuseLayer &layer);
  void add_terms(bool of_fix);
  fuse::Evaluation start_mesh(FuseMesh &mesh, fuse::Evaluation solve);
  void gather_mesh(FuseMesh &mesh, const fuse::Evaluation &gather);
  void return_site_forces();
  void add_nothing();

  FuseDriver &driver;
  fuse::Planner &planner;
  const int eflag, vflag;
  // Results can arrive after the next step has begun, so the first of them clears the old ones.
  const std::shared_ptr<FuseStyles> uncleared;
  bool has_forces = false, has_rates = false;
};

}    // namespace LAMMPS_NS

#endif
