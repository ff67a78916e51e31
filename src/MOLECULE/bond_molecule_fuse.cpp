#include "bond_molecule_fuse.h"

#include "fuse_term_rows.h"

using namespace LAMMPS_NS;
using fuse::TermKind;

FuseTermRows LAMMPS_NS::fuse_rows_of(const BondFENE &stock, int type)
{
  const double r0 = stock.r0[type], sigma = stock.sigma[type];
  return fuse_one_row(TermKind::bond_fene,
                      {stock.k[type], r0 * r0, stock.epsilon[type], sigma * sigma});
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const BondHarmonic &stock, int type)
{
  return fuse_one_row(TermKind::bond_harmonic, {stock.k[type], stock.r0[type]});
}
