#include "pair_extra_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairLJCutCoulDebye &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coulomb("coul_debye", stock.cut_coulsq[i][j], {{stock.kappa, -1, 0}});
}

void LAMMPS_NS::fuse_describe(const PairLJCutCoulDSF &stock, int i, int j, FuseInteraction &out)
{
  out.set_lj_cut(stock, i, j, stock.cut_ljsq[i][j]);
  out.set_coulomb("coul_dsf", stock.cut_coulsq,
                  {{stock.alpha, -1, 0}, {stock.e_shift, -1, 0}, {stock.f_shift, -2, 0}});
  out.limit_screening(stock.alpha);
  out.self_energy = -(0.5 * stock.e_shift + stock.alpha / std::sqrt(M_PI));
}
