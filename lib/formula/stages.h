// Every per-atom stage. NAME(particle, NAME_args) returns the changed particle, and NAME_args holds
// only members of type real. The loop applies a stage to its group, and loads and stores only what
// the stage declares in plan/stage.h.
typedef struct {
  real x[3], v[3], f[3], inverse_mass;
  real image[3];    // periods that the atom has moved
  real noise[3];    // uniform in (-1/2, 1/2)
  real own[5];      // columns that belong to the stage's fix
  real sum[10];     // this atom's terms of the stage's global sums
} Particle;

// The position with its periodic wraps undone, in a box of edge matrix h.
FORMULA void unwrapped(const Particle *p, const real *h, real *out)
{
  times_triangle(h, p->image, out);
  UNROLLED (k, 3) out[k] = out[k] + p->x[k];
}

#include "formula/motion.h"

#include "formula/external_forces.h"
#include "formula/sph_stages.h"
#include "formula/thermal.h"
#include "formula/walls.h"
