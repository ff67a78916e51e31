// Every pair formula that depends on more than a distance. NAME(meeting, i, j, NAME_coeff, term)
// has the inputs of both particles, and sets the parts of `term` that space/fields.h declares.
// Exchanging the particles must give the opposite force.

typedef struct {
  real delta[3], rsq;    // x_i - x_j
  real dv[3];            // v_i - v_j
  real weight, noise;    // of a special bond, and a Gaussian number times FluidArgs::heat
} Meeting;

// The force on i is fpair delta + side.
typedef struct {
  real fpair, side[3], energy;
  real at_i[MOST_FLUID_SUMS], at_j[MOST_FLUID_SUMS];
} FluidTerm;

#include "formula/dpd.h"
#include "formula/iad_pairs.h"
#include "formula/sph_pairs.h"
