// The way into and out of every pair loop. LANES threads share an atom. Every thread of a block
// must reach store_answers, whether or not it has an atom.
#include "gpu/kernels/dialect.h"

// TALLY counts as fuse::Tally does. With 0, no code for energy or virial is compiled.
#define TALLY_GLOBAL (TALLY >= 1)
#define TALLY_ENERGY (TALLY >= 2)
#define TALLY_PER_ATOM (TALLY == 3)

#define INDEX_BITS FUSE_INDEX_BITS(LINKS)
#define entry_of(index, image, level) \
  ((int) ((unsigned) (index) | (unsigned) (image) << INDEX_BITS | (unsigned) (level) << 30))
#define entry_index(entry) ((entry) & ((1 << INDEX_BITS) - 1))
#define entry_image(entry) (((unsigned) (entry) >> INDEX_BITS) & 31)
#define entry_level(entry) (LINKS ? (unsigned) (entry) >> 30 : 0)

// Where the first group of an atom's list is. The next is FUSE_INTERLEAVE further on. The layout
// does not depend on LANES, so the tuner can change that without a rebuild.
#define list_start(i, sizes) \
  ((int64) ((i) / FUSE_INTERLEAVE) * (sizes).groups * FUSE_INTERLEAVE + (i) % FUSE_INTERLEAVE)

// Declares this thread's atom `i` and its `lane`. A thread past the end gets a valid `i`, and
// `present` false.
#define atom_info(sizes, i, lane, present)                                    \
  const int lane = THREAD % LANES;                                            \
  const int i##_wanted = BLOCK_INDEX * (FUSE_BLOCK / LANES) + THREAD / LANES; \
  const bool present = i##_wanted < (sizes).nlocal;                           \
  const int i = present ? i##_wanted : 0

// Declares this lane's share of the atom's list: `count` groups of four entries from `group` on,
// `step` apart. Unused entries of the last group equal i.
#define nbor_info(sizes, lists, lengths, i, lane, present, group, count, step)              \
  const int step = LANES * FUSE_INTERLEAVE;                                                 \
  const int count = (present) ? ((int) abs((lengths)[i]) - (lane) + LANES - 1) / LANES : 0; \
  GLOBAL const int4 *group = (lists) + list_start(i, sizes) + (lane) * FUSE_INTERLEAVE

// The same for a packed list, which has single entries and no unused ones.
#define nbor_info_p(sizes, packed, lengths, i, lane, present, entry, count, step) \
  const int64 step = (int64) LANES * (sizes).stride;                              \
  const int count = (present) ? ((lengths)[i] - (lane) + LANES - 1) / LANES : 0;  \
  GLOBAL const int *entry = (packed) + (int64) (lane) * (sizes).stride + (i)

SHARED Position neighbor_at(GLOBAL const Position *positions, GLOBAL const Position *shifts,
                            int entry)
{
  Position other = positions[entry_index(entry)];
  if (entry_image(entry))
    UNROLLED (k, 3) other.x[k] += shifts[entry_image(entry)].x[k];
  return other;
}

// Memory for the reductions. OpenCL wants it declared in the kernel's outermost scope.
#define declare_scratch(scratch) LOCAL double scratch[FUSE_BLOCK]

// Leaves the sum over `width` neighboring threads in the first of them: by shuffles within a warp,
// and then in shared memory if there are several. The order is fixed.
#define sum_threads(type, value, width, scratch)                                      \
  do {                                                                                \
    for (int offset = ((width) < WARP ? (width) : WARP) / 2; offset > 0; offset /= 2) \
      value += shuffle_##type(value, offset);                                         \
    if ((width) > 1 && (width) > WARP) {                                              \
      if (THREAD % WARP == 0) (scratch)[THREAD / WARP] = value;                       \
      BARRIER();                                                                      \
      if (THREAD % (width) == 0)                                                      \
        for (int other = 1; other < (width) / WARP; other++)                          \
          value += (type) (scratch)[THREAD / WARP + other];                           \
      BARRIER();                                                                      \
    }                                                                                 \
  } while (0)

// The sum over the block, in thread 0.
SHARED double sum_block(double value, LOCAL_POINTER double *scratch)
{
  sum_threads(double, value, FUSE_BLOCK, scratch);
  return value;
}

// Where a block leaves its part of each result, for finish_sums.
typedef struct {
  GLOBAL double *first;
  int step;
} BlockSums;

SHARED void store_block_sum(const BlockSums sums, int n, double total)
{
  if (THREAD == 0) sums.first[(int64) n * sums.step + BLOCK_INDEX] = total;
}

// One lane's sums over its neighbors, in the loop's units. Energy and virial are whole pairs'.
typedef struct {
  pair_real f[3], energy, coulomb, virial[6];
} PairSums;

SHARED void clear_sums(PairSums *sums)
{
  UNROLLED (k, 3) sums->f[k] = 0;
  UNROLLED (n, 6) sums->virial[n] = 0;
  sums->energy = sums->coulomb = 0;
}

SHARED void add_pair(PairSums *sums, pair_real fpair, pair_real energy, const pair_real *delta)
{
  UNROLLED (k, 3) sums->f[k] += fpair * delta[k];
#if TALLY_GLOBAL
  if (TALLY_ENERGY) sums->energy += energy;
  UNROLLED (n, 6) sums->virial[n] += fpair * delta[FUSE_VIRIAL_A(n)] * delta[FUSE_VIRIAL_B(n)];
#endif
}

// Lists are full, so an atom takes half of each pair's energy and virial.
SHARED void reduce_answers(const Sizes sizes, const PairArgs *args, PairSums *sums, int i,
                           bool stores, bool keeps_force, bool has_coulomb, double *force,
                           GLOBAL double *answers, const BlockSums block_sums,
                           LOCAL_POINTER double *scratch)
{
  UNROLLED (k, 3) {
    sum_threads(pair_real, sums->f[k], LANES, scratch);
    force[k] = sums->f[k] * args->to_force;
    if (stores && args->adds) force[k] += ROW(answers, ROW_F + k, i);
    if (stores && keeps_force) ROW(answers, ROW_F + k, i) = force[k];
  }
#if TALLY_GLOBAL
  double terms[SUMS];
  terms[SUM_ENERGY] = 0.5 * args->to_energy * sums->energy;
  terms[SUM_COULOMB] = has_coulomb ? 0.5 * args->to_energy * sums->coulomb : 0.0;
  UNROLLED (n, 6) terms[SUM_VIRIAL + n] = 0.5 * args->to_virial * sums->virial[n];
  UNROLLED (n, SUMS) {
    const bool wanted =
        n == SUM_ENERGY ? TALLY_ENERGY : n != SUM_COULOMB || (TALLY_ENERGY && has_coulomb);
    store_block_sum(block_sums, n, wanted ? sum_block(terms[n], scratch) : 0.0);
  }
#if TALLY_PER_ATOM
  terms[SUM_ENERGY] += terms[SUM_COULOMB];
  UNROLLED (n, ANSWER_ROWS - ROW_ENERGY) {
    sum_threads(double, terms[n], LANES, scratch);
    if (stores) ROW(answers, ROW_ENERGY + n, i) = terms[n];
  }
#endif
#endif
}

// Reduces `sums` over the atom's lanes, and leaves the force in lane 0's `force`, in the user's
// units. Stores it if `keeps_force`, with the block's and the atom's tallies as TALLY asks.
#define store_answers(sizes, args, sums, i, lane, present, keeps_force, force, answers,           \
                      block_sums, scratch)                                                        \
  reduce_answers(sizes, &(args), &(sums), i, (present) && (lane) == 0, keeps_force, false, force, \
                 answers, block_sums, scratch)

// The same for a loop that also fills sums.coulomb.
#define store_answers_q(sizes, args, sums, i, lane, present, keeps_force, force, answers,        \
                        block_sums, scratch)                                                     \
  reduce_answers(sizes, &(args), &(sums), i, (present) && (lane) == 0, keeps_force, true, force, \
                 answers, block_sums, scratch)
