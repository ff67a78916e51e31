#include "pair_class2_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairLJClass2CoulLong &stock, int i, int j, FuseInteraction &out)
{
  out.vdw = {"lj_class2",
             stock.cut_ljsq[i][j],
             FuseInteraction::lj_size(stock, i, j),
             {{stock.lj1[i][j], 9, 1}, {stock.lj2[i][j], 6, 1}, {stock.offset[i][j], 0, 1}},
             {}};
  out.set_coul_long(stock);
}
