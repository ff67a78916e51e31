#include "pair_core_fuse.h"

#include "fuse_interaction.h"
#include "pair_zbl_const.h"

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

void LAMMPS_NS::fuse_describe(const PairBorn &stock, int i, int j, FuseInteraction &out)
{
  const bool acts = stock.a[i][j] != 0.0 || stock.c[i][j] != 0.0 || stock.d[i][j] != 0.0;
  out.vdw = {"born",
             stock.cutsq[i][j],
             acts ? out.wall_size(stock, i, j) : 0.0,
             {{stock.a[i][j], 0, 1},
              {stock.rhoinv[i][j], -1, 0},
              {stock.sigma[i][j], 1, 0},
              {stock.c[i][j], 6, 1},
              {stock.d[i][j], 8, 1},
              {stock.offset[i][j], 0, 1}},
             {}};
}

void LAMMPS_NS::fuse_describe(const PairBuck &stock, int i, int j, FuseInteraction &out)
{
  out.set_buck(stock, i, j, stock.cutsq[i][j]);
}

void LAMMPS_NS::fuse_describe(const PairLJExpand &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cutsq[i][j]);
  out.vdw.formula = "lj_expand";
  out.vdw.own.push_back({stock.shift[i][j], 1, 0});
  // The rounding of a distance grows with the core, and the wall gets no softer.
  out.vdw.suits_float = out.vdw.size == 0.0 || stock.shift[i][j] <= 4.0 * out.vdw.size;
}

void LAMMPS_NS::fuse_describe(const PairMorse &stock, int i, int j, FuseInteraction &out)
{
  const double alpha = stock.alpha[i][j];
  out.vdw = {
      "morse",
      stock.cutsq[i][j],
      std::min(6.0 / std::abs(alpha), stock.cut[i][j]),
      {{stock.d0[i][j], 0, 1}, {alpha, -1, 0}, {stock.r0[i][j], 1, 0}, {stock.offset[i][j], 0, 1}},
      {}};
}

void LAMMPS_NS::fuse_describe(const PairSoft &stock, int i, int j, FuseInteraction &out)
{
  const double cut = stock.cut[i][j];
  out.vdw = {
      "soft", stock.cutsq[i][j], cut, {{stock.prefactor[i][j], 0, 1}, {1.0 / cut, -1, 0}}, {}};
}

void LAMMPS_NS::fuse_describe(const PairYukawa &stock, int i, int j, FuseInteraction &out)
{
  out.vdw = {"yukawa",
             stock.cutsq[i][j],
             std::min(12.0 / std::abs(stock.kappa), stock.cut[i][j]),
             {{stock.a[i][j], 1, 1}, {stock.offset[i][j], 0, 1}},
             {{stock.kappa, -1, 0}}};
}

void LAMMPS_NS::fuse_describe(const PairZBL &stock, int i, int j, FuseInteraction &out)
{
  out.vdw = {"zbl",
             stock.cutsq[i][j],
             stock.cut_global,
             {{stock.zze[i][j], 1, 1},
              {stock.d1a[i][j] / PairZBLConstants::d1, -1, 0},
              {stock.sw1[i][j], -3, 1},
              {stock.sw2[i][j], -4, 1},
              {stock.sw5[i][j], 0, 1}},
             {{stock.cut_inner, 1, 0}}};
  out.weighs_special_bonds = false;
}
