#include "gpu/kernels/atom_pass.h"

KERNEL atom_pass(const Sizes sizes, PASS_PARAMETERS)
{
  declare_scratch(scratch);
  declare_block_sums(block_sums);
  atom_info(sizes, i, lane, present);
  double force[3];
  UNROLLED (k, 3) force[k] = PASS_READS & USES_F ? ROW(answers, ROW_F + k, i) : 0.0;
  run_pass(sizes, i, present, ROW(labels, ROW_TYPE, i), force, 0, scratch);
}
