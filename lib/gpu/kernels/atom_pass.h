// A pass on one atom: a kernel of its own in pass.cl, or the tail of a force kernel.
#include "gpu/kernels/aux_macros.h"
#include "space/fields.h"

#define real double
#include "formula/noise.h"
#include "formula/vectors.h"

#include "formula/stages.h"
#undef real

// PASS_STAGES is a list of these. All counters are constants once the list is expanded.
#define STAGE(formula, reads, writes, ncolumns, nsums)                                       \
  {                                                                                          \
    union {                                                                                  \
      formula##_args named;                                                                  \
      double flat[sizeof(formula##_args) / sizeof(double)];                                  \
    } given;                                                                                 \
    UNROLLED (n, (int) (sizeof given / sizeof(double))) given.flat[n] = pass->args[arg + n]; \
    arg += sizeof given / sizeof(double);                                                    \
    if (mask & pass->groupbit[stage]) {                                                      \
      UNROLLED (c, ncolumns) p.own[c] = ROW(extra, pass->column[stage] + c, i);              \
      if ((reads) & USES_NOISE) {                                                            \
        unsigned key[FUSE_NOISE_WORDS];                                                      \
        UNROLLED (n, FUSE_NOISE_WORDS) key[n] = (unsigned) pass->args[arg + n];              \
        uniform_noise(key, (uint64) p.own[0], p.noise);                                      \
      }                                                                                      \
      const Particle after = formula(p, given.named);                                        \
      UNROLLED (k, 3) {                                                                      \
        if ((writes) & USES_X) p.x[k] = after.x[k];                                          \
        if ((writes) & USES_V) p.v[k] = after.v[k];                                          \
        if ((writes) & USES_F) p.f[k] = after.f[k];                                          \
      }                                                                                      \
      UNROLLED (c, ncolumns)                                                                 \
        if ((writes) & USES_OWN && c >= FUSE_FIRST_WRITTEN_COLUMN)                           \
          ROW(extra, pass->column[stage] + c, i) = after.own[c];                             \
      UNROLLED (n, nsums) sums[sum + n] = after.sum[n];                                      \
    }                                                                                        \
    if ((reads) & USES_NOISE) arg += FUSE_NOISE_WORDS;                                       \
    sum += nsums;                                                                            \
    stage++;                                                                                 \
  }

// The arrays that a pass works on. New positions go to `packed`, which must not be what other
// threads still read.
#define PASS_PARAMETERS                                                      \
  const PassArgs pass, const Packing packing, GLOBAL double *RESTRICT state, \
      GLOBAL double *RESTRICT extra, GLOBAL const int *RESTRICT labels,      \
      GLOBAL const double *RESTRICT hold, GLOBAL Position *RESTRICT packed,  \
      GLOBAL double *RESTRICT answers, GLOBAL double *RESTRICT partial_sums, \
      GLOBAL int *RESTRICT status

// Kernels must not return early on this, which PoCL compiles wrongly ahead of a barrier.
#define pass_is_wanted() (!pass.unless || status[STATUS_TRIGGERED] != pass.unless)

// The weight of a special pair. Indexing the arguments would move them out of the registers.
#define OF_LEVEL(weights, level)                 \
  ((level) == 0       ? 1                        \
       : (level) == 1 ? (pair_real) (weights)[1] \
       : (level) == 2 ? (pair_real) (weights)[2] \
                      : (pair_real) (weights)[3])

#define declare_block_sums(name) \
  const BlockSums name = {partial_sums + pass.first_block, pass.all_blocks}

SHARED void pass_on_atom(const Sizes sizes, const PassArgs *pass, const Packing *packing, int i,
                         int type, const double *force, double *sums, GLOBAL double *state,
                         GLOBAL double *extra, GLOBAL const int *labels, GLOBAL const double *hold,
                         GLOBAL Position *packed, GLOBAL double *answers, GLOBAL int *status)
{
  Particle p;
  UNROLLED (k, 3) {
    p.x[k] = PASS_READS & USES_X || WATCHES ? ROW(state, ROW_X + k, i) : 0.0;
    p.v[k] = PASS_READS & USES_V ? ROW(state, ROW_V + k, i) : 0.0;
    p.image[k] = PASS_READS & USES_IMAGE ? ROW(extra, sizes.images + k, i) : 0.0;
    p.f[k] = force[k];
  }
  p.inverse_mass = PASS_READS & USES_MASS ? ROW(state, ROW_INVERSE_MASS, i) : 0.0;
  const int mask = PASS_READS ? ROW(labels, ROW_MASK, i) : 0;

  int stage = 0, arg = 0, sum = 0;
  PASS_STAGES

  UNROLLED (k, 3) {
    if (PASS_WRITES & USES_X) ROW(state, ROW_X + k, i) = p.x[k];
    if (PASS_WRITES & USES_V) ROW(state, ROW_V + k, i) = p.v[k];
    if (PASS_WRITES & USES_F && KEEPS_FORCES) ROW(answers, ROW_F + k, i) = p.f[k];
  }
  if (PASS_WRITES & USES_X) packed[i] = pack_position(packing, p.x, type);
#if WATCHES
  double moved_sq = 0.0;
  UNROLLED (k, 3) {
    const double moved = p.x[k] - ROW(hold, k, i);
    moved_sq += moved * moved;
  }
  if (moved_sq > pass->trigger_sq) status[STATUS_TRIGGERED] = pass->serial;
#endif
}

// Every thread of a block must get here. The pass's sums are results `first_result` and on.
#define run_pass(sizes, i, active, type, force, first_result, scratch)                            \
  {                                                                                               \
    double pass_sums[PASS_SUMS + 1];                                                              \
    UNROLLED (n, PASS_SUMS) pass_sums[n] = 0.0;                                                   \
    if (active)                                                                                   \
      pass_on_atom(sizes, &pass, &packing, i, type, force, pass_sums, state, extra, labels, hold, \
                   packed, answers, status);                                                      \
    UNROLLED (n, PASS_SUMS)                                                                       \
      store_block_sum(block_sums, (first_result) + n, sum_block(pass_sums[n], scratch));          \
  }
