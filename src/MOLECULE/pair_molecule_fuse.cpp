#include "pair_molecule_fuse.h"

#include "fuse_interaction.h"

using namespace LAMMPS_NS;

void LAMMPS_NS::fuse_describe(const PairLJCharmmCoulCharmm &stock, int i, int j,
                              FuseInteraction &out)
{
  out.set_lj_charmm(stock, i, j);
  out.set_coulomb("coul_charmm", stock.cut_coulsq,
                  FuseInteraction::fading(stock.cut_coul_innersq, stock.cut_coulsq));
}
