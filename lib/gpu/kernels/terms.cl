// The kernel of every kind of term. Each atom evaluates all of its terms and keeps its own force,
// which needs no atomics. It is compiled in double.

#include "gpu/kernels/aux_macros.h"
#include "gpu/kernels/troubles.h"

#define real double
#include "formula/potentials.h"
#include "formula/vectors.h"

#include "formula/terms.h"
#undef real

// An atom's entries run from starts[its host index] on. Each is a term times four, plus the atom's
// place in it.
KERNEL add_terms(const Sizes sizes, const PairArgs args, const Frame frame, const int set,
                 const int64 step, GLOBAL const int *RESTRICT starts,
                 GLOBAL const int *RESTRICT entries, GLOBAL const int *RESTRICT records,
                 GLOBAL const TERM_COEFF *RESTRICT coefficients, GLOBAL const int *RESTRICT slots,
                 GLOBAL const int *RESTRICT labels, GLOBAL const double *RESTRICT state,
                 GLOBAL const double *RESTRICT shared, GLOBAL double *RESTRICT answers,
                 GLOBAL double *RESTRICT partial_sums, GLOBAL TroubleLog *troubles)
{
  declare_scratch(scratch);
  const BlockSums block_sums = {partial_sums, BLOCK_COUNT};
  atom_info(sizes, i, lane, present);
  Periods box;
  UNROLLED (n, 6) {
    box.h[n] = frame.h[n];
    box.h_inv[n] = frame.h_inv[n];
    box.periodic[n / 2] = frame.wraps[n / 2];
  }
  PairSums sums;
  clear_sums(&sums);

  const int index = ROW(labels, ROW_INDEX, i), end = present ? starts[index + 1] : 0;
  for (int e = starts[index] + lane; e < end; e += LANES) {
    const int number = entries[e] >> 2, place = entries[e] & 3;
    GLOBAL const int *record = records + (int64) number * (TERM_ATOMS + 1);
    Group group;
    const int origin = slots[record[1]];
    UNROLLED (a, TERM_ATOMS) {
      const int j = slots[record[a]];
      UNROLLED (k, 3)
        group.r[a][k] = a == 1 ? 0.0 : ROW(state, ROW_X + k, j) - ROW(state, ROW_X + k, origin);
      if (a != 1) nearest_image(&box, group.r[a]);
      UNROLLED (k, TERM_READS_SHARED * SHARED_ROWS) group.shared[a][k] = ROW(shared, k, j);
    }
    const GroupTerm term = TERM_FORMULA(&group, coefficients[record[TERM_ATOMS]]);
    UNROLLED (a, TERM_ATOMS)
      UNROLLED (k, 3) sums.f[k] += a == place ? term.f[a][k] : 0.0;
    sums.energy += term.energy;
    sums.coulomb += term.coulomb;
    UNROLLED (n, 6) sums.virial[n] += group_virial(&group, &term, TERM_ATOMS, n);
    if (fabs(term.trouble) > 0.0 && place == 0)
      report_trouble(troubles, set, number, step, term.trouble);
  }
  double force[3];
  store_answers_q(sizes, args, sums, i, lane, present, true, force, answers, block_sums, scratch);
}
