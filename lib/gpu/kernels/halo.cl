// Between the sorted rows and the buffers that go to and come from other ranks.
#include "gpu/kernels/dialect.h"

// Values are in rows or, with `records`, side by side for each atom.
#define VALUE(k, i) rows[records ? (int64) (i) * width + (k) : (int64) (k) * sizes.stride + (i)]

// An atom is its values of the first `nrows` rows and, if `width` leaves room, its type.
KERNEL pack_halo(const Sizes sizes, const int count, const int nrows, const int width,
                 const int records, GLOBAL const int *RESTRICT sent,
                 GLOBAL const int *RESTRICT slots, GLOBAL const double *RESTRICT rows,
                 GLOBAL const int *RESTRICT labels, GLOBAL double *RESTRICT outgoing)
{
  const int64 n = GLOBAL_THREAD;
  if (n >= count) return;
  const int i = slots[sent[n]];
  for (int k = 0; k < nrows; k++) outgoing[n * width + k] = VALUE(k, i);
  if (width > nrows) outgoing[n * width + nrows] = ROW(labels, ROW_TYPE, i);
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

KERNEL unpack_rows(const Sizes sizes, const int width, const int records,
                   GLOBAL const int *RESTRICT slots, GLOBAL const double *RESTRICT incoming,
                   GLOBAL double *RESTRICT rows)
{
  const int64 n = GLOBAL_THREAD;
  for (int k = 0; k < width && n < sizes.natoms - sizes.nlocal; k++)
    VALUE(k, slots[sizes.nlocal + n]) = incoming[n * width + k];
}
