// Per-atom steps between the sweeps that make up a force: charges, the parts of a split potential,
// and what terms read of their atoms.

#include "gpu/kernels/aux_macros.h"
#include "space/shares.h"

KERNEL clear_rows(const Sizes sizes, const int first, const int last, GLOBAL double *rows)
{
  const int i = GLOBAL_THREAD;
  for (int row = first; row < last && i < sizes.natoms; row++) ROW(rows, row, i) = 0.0;
}

KERNEL sort_charges(const Sizes sizes, GLOBAL const int *RESTRICT labels,
                    GLOBAL const double *RESTRICT by_index, GLOBAL pair_real *RESTRICT sorted)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) sorted[i] = (pair_real) by_index[ROW(labels, ROW_INDEX, i)];
}

KERNEL narrow_row(const Sizes sizes, GLOBAL const double *RESTRICT row,
                  GLOBAL pair_real *RESTRICT narrow)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) narrow[i] = (pair_real) row[i];
}

#define PART_PARAMETERS                                                         \
  const Sizes sizes, const int whole_stride, GLOBAL const int *RESTRICT labels, \
      GLOBAL const int *RESTRICT members, GLOBAL const int *RESTRICT whole_slots
#define WHOLE_ROW(rows, row, i) \
  (rows)[(int64) (row) * whole_stride + whole_slots[members[ROW(labels, ROW_INDEX, i)]]]

KERNEL follow_whole(PART_PARAMETERS, const int on_sites, GLOBAL const double *RESTRICT whole_state,
                    GLOBAL const double *RESTRICT offsets, GLOBAL double *RESTRICT state)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  UNROLLED (k, 3)
    ROW(state, ROW_X + k, i) =
        WHOLE_ROW(whole_state, ROW_X + k, i) + (on_sites ? WHOLE_ROW(offsets, k, i) : 0.0);
}

KERNEL add_to_whole(PART_PARAMETERS, const int rows, GLOBAL const double *RESTRICT answers,
                    GLOBAL double *RESTRICT whole_answers)
{
  const int i = GLOBAL_THREAD;
  for (int row = 0; row < rows && i < sizes.nlocal; row++)
    WHOLE_ROW(whole_answers, row, i) += ROW(answers, row, i);
}

KERNEL share(const Sizes sizes, const double of_v, const double of_a, const double of_f,
             GLOBAL const double *RESTRICT state, GLOBAL const double *RESTRICT answers,
             GLOBAL double *RESTRICT shared)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.nlocal) return;
  const double inverse_mass = ROW(shared, 3, i) = ROW(state, ROW_INVERSE_MASS, i);
  UNROLLED (k, 3)
    ROW(shared, k, i) = shared_value(of_v, of_a, of_f, ROW(state, ROW_V + k, i), inverse_mass,
                                     ROW(answers, ROW_F + k, i));
}

KERNEL add_moments(const Sizes sizes, const int on_sites, GLOBAL const int *RESTRICT labels,
                   GLOBAL const double *RESTRICT charges, GLOBAL const double *RESTRICT state,
                   GLOBAL const double *RESTRICT offsets, GLOBAL double *RESTRICT partial_sums)
{
  declare_scratch(scratch);
  const BlockSums block_sums = {partial_sums, BLOCK_COUNT};
  atom_info(sizes, i, lane, present);
  const double q = present ? charges[ROW(labels, ROW_INDEX, i)] : 0.0, z = ROW(state, ROW_X + 2, i);
  const double to_site = on_sites ? ROW(offsets, 2, i) : 0.0;
  // The stores come after the last barrier, or PoCL's optimiser aborts.
  double moments[2];
  UNROLLED (n, 2) moments[n] = sum_block(charge_moment(n + 1, q, z, to_site), scratch);
  UNROLLED (n, SUMS) store_block_sum(block_sums, n, n < 2 ? moments[n % 2] : 0.0);
}
