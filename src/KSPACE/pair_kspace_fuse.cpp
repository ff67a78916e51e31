#include "pair_kspace_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairBuckCoulLong &stock, int i, int j, FuseInteraction &out)
{
  out.set_buck(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coul_long(stock);
}

void LAMMPS_NS::fuse_describe(const PairCoulLong &stock, int i, int j, FuseInteraction &out)
{
  out.set_coul_long(stock, stock.scale[i][j]);
}

void LAMMPS_NS::fuse_describe(const PairLJCharmmCoulLong &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_charmm(stock, i, j);
  out.set_coul_long(stock);
}

void LAMMPS_NS::fuse_describe(const PairLJCharmmfswCoulLong &stock, int i, int j,
                              FuseInteraction &out)
{
  out.set_lj_charmm(stock, i, j);
  out.vdw.formula = "lj_charmmfsw";
  out.vdw.shared.insert(out.vdw.shared.end(),
                        {{stock.cut_lj_inner3inv, -3, 0}, {stock.cut_lj3inv, -3, 0}});
  out.set_coul_long(stock);
}

void LAMMPS_NS::fuse_describe(const PairLJCutCoulLong &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coul_long(stock);
}

void LAMMPS_NS::fuse_describe(const PairLJCutTIP4PLong &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coul_long(stock);
  out.water = {stock.typeO, stock.typeH, stock.qdist, stock.alpha};
}
