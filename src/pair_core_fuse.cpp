#include "pair_core_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairCoulCut &stock, int i, int j, FuseInteraction &out)
{
  out.set_coulomb("coul_cut", stock.cutsq[i][j], {}, stock.scale[i][j]);
}

void LAMMPS_NS::fuse_describe(const PairLJCut &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cutsq[i][j]);
}

void LAMMPS_NS::fuse_describe(const PairLJCutCoulCut &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coulomb("coul_cut", stock.cut_coulsq[i][j]);
}
