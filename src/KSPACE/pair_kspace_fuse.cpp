#include "pair_kspace_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairBuckCoulLong &stock, int i, int j, FuseInteraction &out)
{
  // The wall is about as steep as that of Lennard-Jones atoms twelve times the size of rho.
  const bool acts = stock.a[i][j] != 0.0 || stock.c[i][j] != 0.0;
  out.vdw = {"buck",
             stock.cut_ljsq[i][j],
             acts ? std::min(12.0 * stock.rho[i][j], stock.cut_lj[i][j]) : 0.0,
             {{stock.a[i][j], 0, 1},
              {stock.rhoinv[i][j], -1, 0},
              {stock.c[i][j], 6, 1},
              {stock.offset[i][j], 0, 1}},
             {}};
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
