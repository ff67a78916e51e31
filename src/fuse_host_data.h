#ifndef LMP_FUSE_HOST_DATA_H
#define LMP_FUSE_HOST_DATA_H

// LAMMPS's data in the forms that an engine takes.

#include "atom.h"
#include "engine.h"
#include "error.h"

#include <new>
#include <stdexcept>
#include <utility>

namespace LAMMPS_NS {

class LAMMPS;

// The whole box, with its periodic axes wrapped.
fuse::Frame fuse_box_frame(const LAMMPS *lmp);

// Sets out[n] to value(mass, type) of atom first + n.
template <class Value>
void fuse_from_masses(const Atom *atom, int first, int count, double *out, Value value)
{
  const int *const types = atom->type + first;
  // Host mode asks for each block of each pass, so it pays to work once for each type.
  constexpr int FEW_TYPES = 16;
  if (!atom->rmass && atom->ntypes <= FEW_TYPES) {
    double by_type[FEW_TYPES + 1];
    for (int type = 1; type <= atom->ntypes; type++) by_type[type] = value(atom->mass[type], type);
    for (int n = 0; n < count; n++) out[n] = by_type[types[n]];
    return;
  }
  for (int n = 0; n < count; n++)
    out[n] = value(atom->rmass ? atom->rmass[first + n] : atom->mass[types[n]], types[n]);
}

void fuse_inverse_masses(const Atom *atom, int first, int count, double *out);

void fuse_upload_masses(const Atom *atom, fuse::Engine &engine);

// Of all ranks. Collective.
double fuse_largest_mass(const LAMMPS *lmp);

// Whether the atom style is sph, or has it as a part.
bool fuse_has_fields(const LAMMPS *lmp);

// A power of two near the electron's charge. Products of charges in SI units would underflow float.
double fuse_charge_unit(const LAMMPS *lmp);

bool fuse_all_finite(const double *values, std::size_t count);

bool fuse_has_links(const LAMMPS *lmp);
// Special neighbors and exclusion rules of the first `count` atoms, in the memory of `earlier` ones.
fuse::Links fuse_links(const LAMMPS *lmp, int count, bool with_charges, fuse::Links earlier);

// The bin size for LAMMPS's own sorting of atoms. Left to itself, LAMMPS fills even an empty box
// with bins of half the cutoff.
double fuse_sort_bin_size(const LAMMPS *lmp);

// The start of a LAMMPS array of rows, which is null while there are no atoms.
inline double *fuse_flat(double **rows)
{
  return rows ? rows[0] : nullptr;
}

// Sets a variable for as long as it lives.
template <class T> class FuseOverride {
 public:
  FuseOverride(T &variable, T value) : variable(variable), saved(std::exchange(variable, value)) {}
  FuseOverride(const FuseOverride &) = delete;
  FuseOverride &operator=(const FuseOverride &) = delete;
  ~FuseOverride() { variable = saved; }

 private:
  T &variable;
  T saved;
};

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
