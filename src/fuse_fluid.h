#ifndef LMP_FUSE_FLUID_H
#define LMP_FUSE_FLUID_H

// Pair styles whose forces depend on velocities, noise or the particles' fields; see lib/fluid.h.

#include "engine.h"
#include "pointers.h"

namespace LAMMPS_NS {

class FuseStageQueue;
struct FuseLayer;

// What such a style has to say besides its coefficients. It lasts from one init() to the next.
class FuseFluid : protected Pointers {
 public:
  FuseFluid(LAMMPS *lmp, fuse::FluidLoops loops) : Pointers(lmp), loops(std::move(loops)) {}

  const fuse::FluidLoops loops;
  unsigned reads() const { return loops.any(&fuse::FluidInfo::reads); }
  unsigned writes() const { return loops.any(&fuse::FluidInfo::writes); }
  bool is(unsigned trait) const { return loops.any(&fuse::FluidInfo::traits) & trait; }

  virtual bool is_due() const { return true; }
  // For an evaluation on this step, as a layer of the potential.
  virtual fuse::FluidArgs arguments(const FuseLayer &layer) const;
  // Its own work on each particle, once that has moved in a step.
  virtual void add_stages(FuseStageQueue &) const {}
  // The index of the custom vector that has the smoothing lengths.
  virtual int lengths() const { return -1; }
  // Around an evaluation on LAMMPS's arrays. `trial` is one that changes only the densities.
  virtual void before_host([[maybe_unused]] const std::function<void()> &trial) const {}
  virtual void after_host() const {}
};

// The first columns of an engine, for the pair style as it is now: its fields, and perhaps the IDs.
fuse::Columns fuse_fields(LAMMPS *lmp);
// Copy those of a set of columns that the host has, one bit for each.
void fuse_upload_columns(const fuse::Columns &columns, std::uint64_t set, int nlocal,
                         fuse::Engine &engine);
void fuse_download_fields(const fuse::Columns &columns, std::uint64_t set, int nlocal,
                          fuse::Engine &engine);
// Gives an engine that does not move the atoms all that the loops of a style read.
void fuse_upload_fluid(const FuseFluid &fluid, LAMMPS *lmp, fuse::Engine &engine);

// The group whose velocities a deforming box changes from one periodic image to the next, or -1.
int fuse_flow_group(const LAMMPS *lmp);

// Why an engine could not keep the fields, or nothing.
std::string fuse_fields_obstacle(LAMMPS *lmp);

// Whether stock's coming set-up gives ghosts other velocities than their owners: fix sph resets
// the foreseen ones only after the ghosts are made. Its forces then depend on which side of a
// boundary its lists put each pair, and only its own code can repeat them. Collective.
bool fuse_ghosts_start_stale(LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
