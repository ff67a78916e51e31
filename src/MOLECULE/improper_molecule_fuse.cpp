#include "improper_molecule_fuse.h"

#include "fuse_term_rows.h"

using namespace LAMMPS_NS;
using fuse::TermKind;

FuseTermRows LAMMPS_NS::fuse_rows_of(const ImproperCvff &stock, int type)
{
  const int n = stock.multiplicity[type];
  if (n < 0 || n > 6) return {};
  std::array<double, 7> series{stock.k[type]};
  series[n] += stock.sign[type] == -1 ? -stock.k[type] : stock.k[type];
  return fuse_cosine_series(series);
}

FuseTermRows LAMMPS_NS::fuse_rows_of(const ImproperHarmonic &stock, int type)
{
  return fuse_one_row(TermKind::torsion_harmonic, {stock.k[type], stock.chi[type]});
}
