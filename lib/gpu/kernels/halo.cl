// Between the sorted rows and the buffers that go to and come from other ranks.
#include "gpu/kernels/dialect.h"

KERNEL invert_order(const Sizes sizes, GLOBAL const int *RESTRICT labels,
                    GLOBAL int *RESTRICT slots)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) slots[ROW(labels, ROW_INDEX, i)] = i;
}

KERNEL pack_halo(const Sizes sizes, const int count, const int width,
                 GLOBAL const int *RESTRICT sent, GLOBAL const int *RESTRICT slots,
                 GLOBAL const double *RESTRICT state, GLOBAL const int *RESTRICT labels,
                 GLOBAL double *RESTRICT outgoing)
{
  const int64 n = GLOBAL_THREAD;
  if (n >= count) return;
  const int i = slots[sent[n]];
  UNROLLED (k, 3) outgoing[n * width + k] = ROW(state, ROW_X + k, i);
  if (width > 3) outgoing[n * width + 3] = ROW(labels, ROW_TYPE, i);
}

KERNEL unpack_halo(const Sizes sizes, const int width, const Frame box, const Packing packing,
                   GLOBAL const int *RESTRICT images, GLOBAL const int *RESTRICT slots,
                   GLOBAL const double *RESTRICT incoming, GLOBAL double *RESTRICT state,
                   GLOBAL int *RESTRICT labels, GLOBAL Position *RESTRICT packed)
{
  const int64 n = GLOBAL_THREAD;
  if (n >= sizes.natoms - sizes.nlocal) return;
  const int i = slots[sizes.nlocal + n];
  double x[3];
  image_shift(&box, images[n], x);
  UNROLLED (k, 3) ROW(state, ROW_X + k, i) = x[k] += incoming[n * width + k];
  if (width > 3) ROW(labels, ROW_TYPE, i) = (int) incoming[n * width + 3];
  packed[i] = pack_position(&packing, x, ROW(labels, ROW_TYPE, i));
}
