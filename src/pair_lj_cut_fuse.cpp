#include "pair_lj_cut_fuse.h"

#include "potential.h"

using namespace LAMMPS_NS;

void PairLJCutFuse::describe(int i, int j, fuse::Potential &potential) const
{
  // The members of lj_cut_coeff, each with its powers of length and energy.
  potential.set(i - 1, j - 1, cutsq[i][j], epsilon[i][j] != 0.0 ? sigma[i][j] : 0.0,
                {{lj1[i][j], 12, 1}, {lj2[i][j], 6, 1}, {offset[i][j], 0, 1}});
}
