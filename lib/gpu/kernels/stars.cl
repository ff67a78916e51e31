// Three-body formulas, with a thread for each central atom. It is compiled once for each formula,
// precision and tally; star_answers.cl has the pass.
#define RESIDENT_BLOCKS FUSE_STAR_BLOCKS(MIXED)
#include "gpu/kernels/exact_sums.h"

// Copies the layer's own neighbors out of the lists that all layers share.
KERNEL pack_lists(const Sizes sizes, const int row_length,
                  GLOBAL const Position *RESTRICT positions, GLOBAL const Position *RESTRICT shifts,
                  GLOBAL const pair_real *RESTRICT reach_table, GLOBAL const int4 *RESTRICT lists,
                  GLOBAL const int *RESTRICT lengths, GLOBAL int *RESTRICT packed,
                  GLOBAL int *RESTRICT packed_lengths, GLOBAL int *longest)
{
  atom_info(sizes, i, lane, present);
  nbor_info(sizes, lists, lengths, i, lane, present, group, count, step);
  const Position me = positions[i];
  int found = 0;
  for (int n = 0; n < count; n++, group += step) {
    const int4 four = *group;
    const int entries[4] = {four.x, four.y, four.z, four.w};
    UNROLLED (e, 4) {
      const Position other = neighbor_at(positions, shifts, entries[e]);
      pair_real delta[3];
      if (entries[e] != i &&
          separation(&me, &other, delta) <=
              reach_table[(int) me.type * row_length + (int) other.type])
        ROW(packed, found++, i) = entries[e];
    }
  }
  if (present) packed_lengths[i] = found;
  if (found > *longest) ATOMIC_MAX(longest, found);
}

// See formula/stars.h. A thread's spokes are interleaved with those of all other threads.
typedef struct {
  GLOBAL pair_real *spokes;
  GLOBAL const pair_real *pairs, *triples;
  pair_real energy;
  int threads, count, elements, row;
  bool shares_out;
} Star;

#define STAR_FIELDS (TALLY_PER_ATOM ? SPOKE_FIELDS : SPOKE_ENERGY)
#define STAR_FORMULA SHARED
#define SPOKE(star, n, field) \
  (star)->spokes[(int64) ((n) * STAR_FIELDS + (field)) * (star)->threads]
#define PAIR_INDEX(star, n) ((star)->row + (int) SPOKE(star, n, SPOKE_ELEMENT))
#define OF_PAIR(type, star, n) \
  ((GLOBAL const type *) (star)->pairs)[UNIFORM ? 0 : PAIR_INDEX(star, n)]
#define OF_TRIPLE(type, star, j, k)                                                          \
  ((GLOBAL const type *) (star)->triples)[UNIFORM ? 0                                        \
                                                  : PAIR_INDEX(star, j) * (star)->elements + \
                                                  (int) SPOKE(star, k, SPOKE_ELEMENT)]

#define real pair_real
#include "formula/pair_term.h"
#include "formula/vectors.h"

#include "formula/stars.h"
#undef real

SHARED pair_real to_sum(const StarArgs *args, int row)
{
  return (pair_real) (row < FORCE_ROWS ? args->to_sum * args->sum_length : args->to_sum);
}

// The launch has only as many threads as the device runs at once, so that their spokes stay in cache.
KERNEL add_stars(const Sizes sizes, const StarArgs args, GLOBAL const Position *RESTRICT positions,
                 GLOBAL const Position *RESTRICT shifts, GLOBAL const int *RESTRICT element_of_type,
                 GLOBAL const pair_real *RESTRICT reach_sq, GLOBAL const pair_real *RESTRICT pairs,
                 GLOBAL const pair_real *RESTRICT triples, GLOBAL const int *RESTRICT packed,
                 GLOBAL const int *RESTRICT packed_lengths, GLOBAL pair_real *RESTRICT spokes,
                 GLOBAL int *RESTRICT spoke_ends, GLOBAL int64 *sums)
{
  const int threads = BLOCK_COUNT * FUSE_BLOCK;
  GLOBAL int *const ends = spoke_ends + GLOBAL_THREAD;
  for (int i = GLOBAL_THREAD; i < sizes.nlocal; i += threads) {
    const Position me = positions[i];
    const int row = UNIFORM ? 0 : element_of_type[(int) me.type] * args.elements;
    Star star = {spokes + GLOBAL_THREAD, pairs, triples,       0, threads, 0,
                 args.elements,          row,   TALLY_PER_ATOM};
    nbor_info_p(sizes, packed, packed_lengths, i, 0, true, entry, count, step);
    for (int n = 0; n < count; n++, entry += step) {
      const Position other = neighbor_at(positions, shifts, *entry);
      const int element = UNIFORM ? 0 : element_of_type[(int) other.type];
      pair_real delta[3];
      if (!(separation(&other, &me, delta) < reach_sq[(row + element) * (16 / sizeof(pair_real))]))
        continue;
      UNROLLED (k, 3) delta[k] *= (pair_real) args.to_length;
      start_spoke(&star, star.count, delta);
      if (!UNIFORM) SPOKE(&star, star.count, SPOKE_ELEMENT) = element;
      ends[(int64) star.count++ * threads] = entry_index(*entry);
    }
    VDW_FORMULA(&star);

    for (int n = 0; n < star.count; n++)
      UNROLLED (r, TALLY_PER_ATOM ? ANSWER_ROWS : FORCE_ROWS)
        add_exactly(sizes, sums, r, ends[(int64) n * threads],
                    SPOKE(&star, n, SPOKE_ANSWERS + r) * to_sum(&args, r));
    pair_real center[ANSWER_ROWS], whole[ANSWER_ROWS];
    close_star(&star, center, whole);
    UNROLLED (r, SUMMED_ROWS) add_exactly(sizes, sums, r, i, center[r] * to_sum(&args, r));
  }
}

// These two bring the ghosts' sums to their owners.
KERNEL take_ghost_sums(const Sizes sizes, const int width, GLOBAL const int *RESTRICT slots,
                       GLOBAL int64 *RESTRICT sums, GLOBAL double *RESTRICT outgoing)
{
  const int64 n = GLOBAL_THREAD;
  for (int r = 0; r < width && n < sizes.natoms - sizes.nlocal; r++)
    outgoing[n * width + r] = take_sum(sizes, sums, r, slots[sizes.nlocal + n]);
}

KERNEL add_ghost_sums(const Sizes sizes, const int width, const int count,
                      GLOBAL const int *RESTRICT sent, GLOBAL const int *RESTRICT slots,
                      GLOBAL const double *RESTRICT incoming, GLOBAL int64 *sums)
{
  const int64 n = GLOBAL_THREAD;
  for (int r = 0; r < width && n < count; r++)
    add_double_exactly(sizes, sums, r, slots[sent[n]], incoming[n * width + r]);
}
