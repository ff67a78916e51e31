// The entry of the library that holds the styles. The loader calls it once it knows that this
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

#define PAIR_CLASS
#define PairStyle(key, Class) \
  (*lmp->force->pair_map)[#key] = [](LAMMPS *owner) -> Pair * { return new Class(owner); }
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
