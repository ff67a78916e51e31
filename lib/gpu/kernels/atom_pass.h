// A pass on one atom: a kernel of its own in pass.cl, or the tail of a force kernel.
#include "gpu/kernels/dialect.h"

#define real double
#include "formula/stages.h"
#undef real

#define STAGE(name)                                                                    \
  {                                                                                    \
    union {                                                                            \
      name##_args named;                                                               \
      double flat[sizeof(name##_args) / sizeof(double)];                               \
    } own;                                                                             \
    UNROLLED (n, (int) (sizeof own / sizeof(double))) own.flat[n] = pass->args[arg++]; \
    if (mask & pass->groupbit[stage++]) p = name(p, own.named);                        \
  }

// New positions go to `packed`, which must not be what other threads still read.
SHARED void run_pass(const Sizes sizes, const PassArgs *pass, const Packing *packing, int i,
                     int type, const double *force, GLOBAL double *state, GLOBAL const int *labels,
                     GLOBAL const double *hold, GLOBAL Position *packed, GLOBAL int *status)
{
#if PASS_MOVES || PASS_KICKS
  Particle p;
  UNROLLED (k, 3) {
    p.x[k] = ROW(state, ROW_X + k, i);
    p.v[k] = ROW(state, ROW_V + k, i);
    p.f[k] = force[k];
  }
  p.inverse_mass = ROW(state, ROW_INVERSE_MASS, i);
  const int mask = ROW(labels, ROW_MASK, i);

  int stage = 0, arg = 0;
  PASS_STAGES

  UNROLLED (k, 3) {
    if (PASS_MOVES) ROW(state, ROW_X + k, i) = p.x[k];
    if (PASS_KICKS) ROW(state, ROW_V + k, i) = p.v[k];
  }
  if (PASS_MOVES) packed[i] = pack_position(packing, p.x, type);
#if WATCHES
  double moved_sq = 0.0;
  UNROLLED (k, 3) {
    const double moved = p.x[k] - ROW(hold, k, i);
    moved_sq += moved * moved;
  }
  if (moved_sq > pass->trigger_sq) status[STATUS_TRIGGERED] = pass->serial;
#endif
#endif
}
