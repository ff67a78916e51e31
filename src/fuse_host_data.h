#ifndef LMP_FUSE_HOST_DATA_H
#define LMP_FUSE_HOST_DATA_H

// LAMMPS's data in the forms that an engine takes.

#include "engine.h"
#include "error.h"

#include <new>
#include <stdexcept>

namespace LAMMPS_NS {

class LAMMPS;

// The whole box, with its periodic axes wrapped.
fuse::Frame fuse_box_frame(const LAMMPS *lmp);

// Special neighbors and exclusion rules of the first `count` atoms.
fuse::Links fuse_links(const LAMMPS *lmp, int count);

// The start of a LAMMPS array of rows, which is null while there are no atoms.
inline double *fuse_flat(double **rows)
{
  return rows ? rows[0] : nullptr;
}

// Turns an engine's failure into a LAMMPS error. It can happen on one rank alone.
template <class Work> void fuse_guarded(Error *error, Work work)
{
  try {
    work();
  } catch (const std::runtime_error &failure) {
    error->one(FLERR, "FUSE: {}", failure.what());
  } catch (const std::bad_alloc &) {
    error->one(FLERR, "FUSE: out of memory");
  }
}

}    // namespace LAMMPS_NS

#endif
