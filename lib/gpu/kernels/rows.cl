// Moves values between the host's order and the sorted rows, and finishes what the host is told.
#include "gpu/kernels/aux_macros.h"

KERNEL number_atoms(const Sizes sizes, GLOBAL int *labels)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) ROW(labels, ROW_INDEX, i) = i;
}

KERNEL invert_order(const Sizes sizes, GLOBAL const int *RESTRICT labels,
                    GLOBAL int *RESTRICT slots)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) slots[ROW(labels, ROW_INDEX, i)] = i;
}

// The host has values for its first `count` atoms.
KERNEL import_field(const Sizes sizes, const int count, const int first_row, const int width,
                    GLOBAL const int *RESTRICT labels, GLOBAL const double *RESTRICT values,
                    GLOBAL double *RESTRICT rows)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  const int64 index = ROW(labels, ROW_INDEX, i);
  for (int k = 0; k < width; k++)
    ROW(rows, first_row + k, i) = index < count ? values[index * width + k] : 0.0;
}

KERNEL import_label(const Sizes sizes, const int count, const int row,
                    GLOBAL const int *RESTRICT values, GLOBAL int *RESTRICT labels)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  const int index = ROW(labels, ROW_INDEX, i);
  ROW(labels, row, i) = index < count ? values[index] - (row == ROW_TYPE) : 0;
}

KERNEL export_field(const Sizes sizes, const int count, const int first_row, const int width,
                    GLOBAL const int *RESTRICT labels, GLOBAL const double *RESTRICT rows,
                    GLOBAL double *RESTRICT values)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  const int64 index = ROW(labels, ROW_INDEX, i);
  for (int k = 0; k < width && index < count; k++)
    values[index * width + k] = ROW(rows, first_row + k, i);
}

KERNEL pack_positions(const Sizes sizes, const Packing packing, GLOBAL const double *RESTRICT state,
                      GLOBAL const int *RESTRICT labels, GLOBAL Position *RESTRICT packed)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  double x[3];
  UNROLLED (k, 3) x[k] = ROW(state, ROW_X + k, i);
  packed[i] = pack_position(&packing, x, ROW(labels, ROW_TYPE, i));
}

// Made here, so that a changing box costs no copy and no wait.
KERNEL make_shifts(const Frame frame, const double per_quantum, GLOBAL Position *shifts)
{
  if (THREAD >= FUSE_IMAGES) return;
  const Packing from_zero = {{0.0, 0.0, 0.0}, per_quantum};
  double shift[3];
  image_shift(&frame, THREAD, shift);
  shifts[THREAD] = pack_position(&from_zero, shift, 0);
}

// Block n adds up the `count` partial sums of total first + n.
KERNEL finish_sums(const int count, const int first, GLOBAL const double *RESTRICT block_sums,
                   GLOBAL double *RESTRICT totals)
{
  declare_scratch(scratch);
  double sum = 0.0;
  for (int n = THREAD; n < count; n += FUSE_BLOCK)
    sum += block_sums[(int64) BLOCK_INDEX * count + n];
  sum = sum_block(sum, scratch);
  if (THREAD == 0) totals[first + BLOCK_INDEX] = sum;
}

KERNEL write_notice(GLOBAL const int *RESTRICT status, GLOBAL const TroubleLog *RESTRICT log,
                    GLOBAL Notice *RESTRICT notice)
{
  if (THREAD < STATUS_WORDS) notice->status[THREAD] = status[THREAD];
  if (THREAD == STATUS_WORDS) notice->has_troubles = log->count || log->fatal.value < 0.0;
}
