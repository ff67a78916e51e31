#include "dihedral_extra_fuse.h"

#include "fuse_term_rows.h"

using namespace LAMMPS_NS;

FuseTermRows LAMMPS_NS::fuse_rows_of(const DihedralFourier &stock, int type)
{
  std::vector<FuseTermRow> rows;
  rows.reserve(stock.nterms[type]);
  for (int n = 0; n < stock.nterms[type]; n++)
    rows.push_back(fuse_wave_row(stock.k[type][n], stock.multiplicity[type][n],
                                 stock.cos_shift[type][n], stock.sin_shift[type][n]));
  return rows;
}
