// What each loop of space/fields.h does for one particle, always in double. NAME_inputs() makes the
// values that its neighbors read, and NAME_finish() takes the sums over its pairs into its fields.

typedef struct {
  real v[3], mass, field[FIELDS];
  real of_type[TYPE_VALUES];
} Parcel;

FORMULA void dpd_inputs(const Parcel *p, real *in)
{
  UNROLLED (k, 3) in[k] = p->v[k];
}

FORMULA void dpd_finish(Parcel *p, const real *sums)
{
  (void) p, (void) sums;
}

#include "formula/sph_particles.h"

#include "formula/iad_particles.h"
