// The entry of each library that holds styles. The loader calls it once it knows that this
// LAMMPS has the class layouts that we were compiled for.

#include "force.h"
#include "input.h"
#include "lammps.h"
#include "modify.h"
#include "update.h"

#include "fuse_style_headers.h"

using namespace LAMMPS_NS;

// The style maps are written directly. LAMMPS's callback takes no run style, serves only the first
// instance in a process, and unloads styles that are still in use.
extern "C" __attribute__((visibility("default"))) void fuse_register_styles(void *instance)
{
  auto *lmp = static_cast<LAMMPS *>(instance);

#define FORCE_STYLE(map, Base, key, Class) \
  (*lmp->force->map)[#key] = [](LAMMPS *owner) -> Base * { return new Class(owner); }
#define PAIR_CLASS
#define PairStyle(key, Class) FORCE_STYLE(pair_map, Pair, key, Class)
#define BOND_CLASS
#define BondStyle(key, Class) FORCE_STYLE(bond_map, Bond, key, Class)
#define ANGLE_CLASS
#define AngleStyle(key, Class) FORCE_STYLE(angle_map, Angle, key, Class)
#define DIHEDRAL_CLASS
#define DihedralStyle(key, Class) FORCE_STYLE(dihedral_map, Dihedral, key, Class)
#define IMPROPER_CLASS
#define ImproperStyle(key, Class) FORCE_STYLE(improper_map, Improper, key, Class)
#define KSPACE_CLASS
#define KSpaceStyle(key, Class) FORCE_STYLE(kspace_map, KSpace, key, Class)
#define FIX_CLASS
#define FixStyle(key, Class)                                                         \
  (*lmp->modify->fix_map)[#key] = [](LAMMPS *owner, int narg, char **arg) -> Fix * { \
    return new Class(owner, narg, arg);                                              \
  }
#define COMPUTE_CLASS
#define ComputeStyle(key, Class)                                                             \
  (*lmp->modify->compute_map)[#key] = [](LAMMPS *owner, int narg, char **arg) -> Compute * { \
    return new Class(owner, narg, arg);                                                      \
  }
#define COMMAND_CLASS
#define CommandStyle(key, Class) \
  (*lmp->input->command_map)[#key] = [](LAMMPS *owner) -> Command * { return new Class(owner); }
#define INTEGRATE_CLASS
#define IntegrateStyle(key, Class)                                                               \
  (*lmp->update->integrate_map)[#key] = [](LAMMPS *owner, int narg, char **arg) -> Integrate * { \
    return new Class(owner, narg, arg);                                                          \
  }
#include "fuse_style_headers.h"    // NOLINT(readability-duplicate-include): now for the style lines
}
