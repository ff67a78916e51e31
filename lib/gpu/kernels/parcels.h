// A fluid's particle on its way from the rows and back; see formula/fluid_particles.h.

#include "gpu/kernels/dialect.h"
#include "space/fields.h"

#define real double
#include "formula/pair_term.h"
#include "formula/vectors.h"

#include "formula/fluid_particles.h"
#undef real

// One particle's inputs take a multiple of 16 bytes.
#define INPUTS_ROOM(count) (((count) * sizeof(pair_real) + 15) / 16 * 16 / sizeof(pair_real))

// The ID among them keeps its bits.
typedef union {
  pair_real input;
  unsigned word;
} InputWord;

SHARED Parcel load_parcel(const Sizes sizes, const FluidArgs *fluid, int i, int type, int fields,
                          GLOBAL const double *state, GLOBAL const double *extra,
                          GLOBAL const double *by_type)
{
  Parcel p;
  UNROLLED (k, 3) p.v[k] = ROW(state, ROW_V + k, i);
  p.mass = 1.0 / (ROW(state, ROW_INVERSE_MASS, i) * fluid->mass_unit);
  UNROLLED (n, FIELDS) {
    const bool stands = fields >> n & 1 && (fluid->adds_rates || !(WITH_RATES >> n & 1));
    p.field[n] = stands ? ROW(extra, n, i) / fluid->unit[n] : 0.0;
  }
  UNROLLED (n, TYPE_VALUES) p.of_type[n] = by_type[type * TYPE_VALUES + n];
  return p;
}
