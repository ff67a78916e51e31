// What the pairs of a fluid's loop read of their particles. They are copies, so a pass can change
// a particle while others still meet it.

#include "gpu/kernels/parcels.h"

KERNEL make_inputs(const Sizes sizes, const FluidArgs fluid, const int loop,
                   GLOBAL const double *RESTRICT state, GLOBAL const double *RESTRICT extra,
                   GLOBAL const int *RESTRICT labels, GLOBAL const double *RESTRICT by_type,
                   GLOBAL pair_real *RESTRICT inputs)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.nlocal) return;
  const int type = ROW(labels, ROW_TYPE, i);
  double in[MOST_INPUTS], gradient[6], back[3];
  UNROLLED (n, MOST_INPUTS) in[n] = 0.0;
  UNROLLED (n, 6) gradient[n] = fluid.flow[n];
  UNROLLED (k, 3) back[k] = fluid.shears ? fluid.origin[k] - ROW(state, ROW_X + k, i) : 0.0;
  InputWord id;
  id.input = 0;

  int number = 0;
#define MAKE_INPUTS(name, formula, count, nsums, traits, reads, writes)                     \
  if (loop == number++) {                                                                   \
    const Parcel p = load_parcel(sizes, &fluid, i, type, reads, state, extra, by_type);     \
    name##_inputs(&p, in);                                                                  \
    if ((traits) & FLUID_MOVING) add_flow(gradient, back, in);                              \
    if ((traits) & FLUID_NOISY) id.word = id_word((uint64) ROW(extra, fluid.id_column, i)); \
    UNROLLED (n, count)                                                                     \
      inputs[(int64) i * INPUTS_ROOM(count) + n] =                                          \
          (traits) & FLUID_NOISY && n == INPUT_ID ? id.input : (pair_real) in[n];           \
  }
  FUSE_FLUID_LOOPS(MAKE_INPUTS)
}
