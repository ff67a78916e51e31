// The kernel of every two-body potential, with a pass as its tail.
#include "gpu/kernels/atom_pass.h"

#define real pair_real
#include "formula/potentials.h"
#undef real

typedef struct ALIGNED(16) {
  pair_real cutsq;
  PAIR_COEFF coeff;
} TableEntry;

KERNEL pair_forces(const Sizes sizes, const PairArgs args,
                   GLOBAL const Position *RESTRICT positions,
                   GLOBAL const Position *RESTRICT shifts, GLOBAL const TableEntry *RESTRICT table,
                   GLOBAL const int4 *RESTRICT lists, GLOBAL const int *RESTRICT lengths,
                   PASS_PARAMETERS)
{
  declare_scratch(scratch);
  // Not an early return, which PoCL compiles wrongly ahead of a barrier.
  const bool wanted = !pass.unless || status[STATUS_TRIGGERED] != pass.unless;
  declare_block_sums(block_sums);
  atom_info(sizes, i, lane, exists);
  const bool present = wanted && exists &&
      (args.phase == PHASE_ALL || (lengths[i] < 0) == (args.phase == PHASE_BOUNDARY));
  nbor_info(sizes, lists, lengths, i, lane, present, group, count, step);

  const Position me = positions[i];
  const pair_real to_rsq = (pair_real) args.to_rsq;
#if UNIFORM
  const TableEntry pair = table[0];
#else
  GLOBAL const TableEntry *row = table + (int) me.type * args.ntypes;
#endif
#if LINKS
  const pair_real weight_12 = (pair_real) args.special_weight[1];
  const pair_real weight_13 = (pair_real) args.special_weight[2];
  const pair_real weight_14 = (pair_real) args.special_weight[3];
#endif
  PairSums sums;
  clear_sums(&sums);

  for (int n = 0; n < count; n++, group += step) {
    const int4 four = READ_ONCE(group);
    const int entries[4] = {four.x, four.y, four.z, four.w};
    // All four loads are in flight before the first is needed.
    Position others[4];
    UNROLLED (e, 4) others[e] = positions[entry_index(entries[e])];
    // Few groups reach across a boundary.
    if (entry_image(four.x | four.y | four.z | four.w))
      UNROLLED (e, 4) {
        const Position shift = shifts[entry_image(entries[e])];
        UNROLLED (k, 3) others[e].x[k] += shift.x[k];
      }

    UNROLLED (e, 4) {
#if !UNIFORM
      const TableEntry pair = row[(int) others[e].type];
#endif
      pair_real delta[3];
      const pair_real distance_sq = separation(&me, &others[e], delta);
      PairTerm term = PAIR_FORMULA(MIXED ? distance_sq * to_rsq : distance_sq, pair.coeff);
#if LINKS
      const int level = entry_level(entries[e]);
      const pair_real weight = level == 0 ? 1
          : level == 1                    ? weight_12
          : level == 2                    ? weight_13
                                          : weight_14;
      term.fpair *= weight;
      term.energy *= weight;
#endif
      const bool active = distance_sq < pair.cutsq && entries[e] != i;
      add_pair(&sums, active ? term.fpair : 0, active ? term.energy : 0, delta);
    }
  }

  double force[3];
  store_answers(sizes, args, sums, i, lane, present, KEEPS_FORCES && !(PASS_WRITES & USES_F), force,
                answers, block_sums, scratch);
  run_pass(sizes, i, present && lane == 0, (int) me.type, force, TALLY_GLOBAL ? SUMS : 0, scratch);
}
