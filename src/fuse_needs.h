#ifndef LMP_FUSE_NEEDS_H
#define LMP_FUSE_NEEDS_H

// How much of the simulation stock output code reads. Whatever is not recognised needs the atoms.

#include <string>

namespace LAMMPS_NS {

class Compute;
class Fix;
class LAMMPS;

enum class FuseNeeds {
  Clock,    // the step, the time and the box
  Sums,     // energies, the virial, kinetic tensors and the fixes' own results
  Atoms     // LAMMPS's per-atom arrays
};

FuseNeeds fuse_needs_of_compute(const Compute *compute);
// A null name needs nothing.
FuseNeeds fuse_needs_of_variable(const char *name, LAMMPS *lmp);
FuseNeeds fuse_needs_of_thermo(LAMMPS *lmp);

// Whether a fix is known to change no atom, and to act only at the end of a step.
bool fuse_is_reader(const Fix *fix);
FuseNeeds fuse_needs_of_reader(const Fix *fix, LAMMPS *lmp);
// Whether a reader that is called on this step will read anything.
bool fuse_reader_is_due(const Fix *fix, LAMMPS *lmp);

// Whether anything that reads atoms might also read ghosts or LAMMPS's neighbor lists.
bool fuse_output_needs_ghosts(LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
