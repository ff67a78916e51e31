#include "gpu/kernels/atom_pass.h"

KERNEL atom_pass(const Sizes sizes, const PassArgs pass, const Packing packing,
                 GLOBAL const double *RESTRICT answers, GLOBAL double *RESTRICT state,
                 GLOBAL const int *RESTRICT labels, GLOBAL const double *RESTRICT hold,
                 GLOBAL Position *RESTRICT packed, GLOBAL int *RESTRICT status)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  double force[3];
  UNROLLED (k, 3) force[k] = ROW(answers, ROW_F + k, i);
  run_pass(sizes, &pass, &packing, i, ROW(labels, ROW_TYPE, i), force, state, labels, hold, packed,
           status);
}
