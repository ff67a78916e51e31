#include "angle_molecule_fuse.h"

#include "fuse_term_rows.h"

using namespace LAMMPS_NS;
using fuse::TermKind;

FuseTermRows LAMMPS_NS::fuse_rows_of(const AngleCharmm &stock, int type)
{
  return fuse_one_row(TermKind::angle_charmm,
                      {stock.k[type], stock.theta0[type], stock.k_ub[type], stock.r_ub[type]});
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const AngleCosine &stock, int type)
{
  return fuse_one_row(TermKind::angle_cosine, {stock.k[type]});
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const AngleHarmonic &stock, int type)
{
  return fuse_one_row(TermKind::angle_harmonic, {stock.k[type], stock.theta0[type]});
}
