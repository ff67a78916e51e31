#include "dihedral_molecule_fuse.h"

#include "fuse_term_rows.h"

using namespace LAMMPS_NS;
using fuse::TermKind;

namespace {

template <class Stock> FuseTermRows wave_of(const Stock &stock, int type)
{
  return std::vector{fuse_wave_row(stock.k[type], stock.multiplicity[type], stock.cos_shift[type],
                                   stock.sin_shift[type])};
}

}    // namespace

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralCharmm &stock, int type)
{
  if (stock.weightflag && stock.implicit) return {};
  return wave_of(stock, type);
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralCharmmfsw &stock, int type)
{
  if (stock.weightflag && stock.implicit) return {};
  return wave_of(stock, type);
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralHarmonic &stock, int type)
{
  return wave_of(stock, type);
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralMultiHarmonic &stock, int type)
{
  return fuse_one_row(
      TermKind::torsion_powers,
      {stock.a1[type], stock.a2[type], stock.a3[type], stock.a4[type], stock.a5[type], 0.0, 0.0});
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralOPLS &stock, int type)
{
  const double k1 = stock.k1[type], k2 = stock.k2[type], k3 = stock.k3[type], k4 = stock.k4[type];
  return fuse_cosine_series({k1 + k2 + k3 + k4, k1, -k2, k3, -k4});
}

FuseEnds LAMMPS_NS::fuse_ends_of(const DihedralCharmm &stock)
{
  if (!stock.weightflag) return {};
  return {stock.weight, stock.lj14_1, stock.lj14_2};
}

FuseEnds LAMMPS_NS::fuse_ends_of(const DihedralCharmmfsw &stock)
{
  if (!stock.weightflag) return {};
  return {stock.weight,
          stock.lj14_1,
          stock.lj14_2,
          stock.cut_lj_inner6inv * stock.cut_lj6inv,
          stock.cut_lj_inner3inv * stock.cut_lj3inv,
          stock.dihedflag ? 0.0 : stock.cut_coulinv14};
}
