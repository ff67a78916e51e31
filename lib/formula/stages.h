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

FORMULA real dot3(const real *a, const real *b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// out = m in, for an upper triangular matrix stored as xx yy zz yz xz xy.
FORMULA void times_triangle(const real *m, const real *in, real *out)
{
  out[0] = m[0] * in[0] + m[5] * in[1] + m[4] * in[2];
  out[1] = m[1] * in[1] + m[3] * in[2];
  out[2] = m[2] * in[2];
}

// The position with its periodic wraps undone, in a box of edge matrix h.
FORMULA void unwrapped(const Particle *p, const real *h, real *out)
{
  times_triangle(h, p->image, out);
  UNROLLED (k, 3) out[k] = out[k] + p->x[k];
}

#include "formula/motion.h"

#include "formula/external_forces.h"
#include "formula/thermal.h"
#include "formula/walls.h"
