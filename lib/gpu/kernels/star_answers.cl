// The end of a three-body sweep, with a pass as its tail.
#include "gpu/kernels/atom_pass.h"
#include "gpu/kernels/exact_sums.h"

KERNEL star_answers(const Sizes sizes, const PairArgs args, GLOBAL int64 *RESTRICT star_sums,
                    PASS_PARAMETERS)
{
  declare_scratch(scratch);
  const bool wanted = !pass.unless || status[STATUS_TRIGGERED] != pass.unless;
  declare_block_sums(block_sums);
  atom_info(sizes, i, lane, exists);
  pair_real taken[ANSWER_ROWS];
  UNROLLED (r, ANSWER_ROWS)
    taken[r] = exists && r < SUMMED_ROWS ? (pair_real) take_sum(sizes, star_sums, r, i) : 0;

  // store_answers gives an atom half of each tally.
  PairSums sums;
  UNROLLED (k, 3) sums.f[k] = taken[ROW_F + k];
  sums.energy = 2 * taken[ROW_ENERGY];
  UNROLLED (n, 6) sums.virial[n] = 2 * taken[ROW_VIRIAL + n];
  double force[3];
  const bool present = wanted && exists, keeps_force = KEEPS_FORCES && !(PASS_WRITES & USES_F);
  store_answers(sizes, args, sums, i, lane, present, keeps_force, force, answers, block_sums,
                scratch);
  run_pass(sizes, i, present, ROW(labels, ROW_TYPE, i), force, TALLY_GLOBAL ? SUMS : 0, scratch);
}
