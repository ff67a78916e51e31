#include "pair_manybody_fuse.h"

#include "compute.h"
#include "fix.h"
#include "fuse_audit.h"
#include "fuse_interaction.h"
#include "modify.h"

using namespace LAMMPS_NS;

// single() and extract_peratom() read densities that only the stock loop leaves behind. The first
// also shares an atom's energy out among the pairs of LAMMPS's own list.
std::string LAMMPS_NS::fuse_obstacle(const PairEAM &stock)
{
  static const FuseWords COMPUTES(
      "pair/local group/group fabric born/matrix stress/mop stress/mop/profile stress/cartesian "
      "stress/cylinder stress/spherical hbond/local");
  static const FuseWords FIXES("pair bond/swap sgcmc atc");
  for (const Compute *compute : stock.modify->get_compute_list())
    if (COMPUTES.has(compute->style))
      return fmt::format("compute {} reads its densities", compute->id);
  for (const Fix *fix : stock.modify->get_fix_list())
    if (FIXES.has(fix->style)) return fmt::format("fix {} reads its densities", fix->id);
  return {};
}

void LAMMPS_NS::fuse_describe(const PairEAM &stock, int i, int j, FuseInteraction &out)
{
  // LAMMPS counts from 1, and ends each step's seven numbers with its cubic, highest power first.
  const auto curve = [&](double **spline, int points, int length_power, int energy_power) {
    return out.curve(spline, points - 1, length_power, energy_power, [=](int n) {
      const double *c = spline[n + 1];
      return FuseInteraction::Knot{c[6], c[5], c[4], c[3]};
    });
  };
  const auto members = [&](int a, int b) -> std::vector<fuse::Coefficient> {
    return {curve(stock.rhor_spline[stock.type2rhor[b][a]], stock.nr, 0, 0),
            curve(stock.rhor_spline[stock.type2rhor[a][b]], stock.nr, 0, 0),
            curve(stock.z2r_spline[stock.type2z2r[a][b]], stock.nr, 1, 1),
            curve(stock.frho_spline[stock.type2frho[a]], stock.nrho, 0, 1),
            {stock.scale[i][j], 0, 0}};
  };
  out.vdw = {"eam",
             stock.cutforcesq,
             0.5 * stock.cutmax,
             members(i, j),
             {{stock.rdr, -1, 0},
              {stock.nr - 2.0, 0, 0},
              {stock.rdrho, 0, 0},
              {stock.nrho - 2.0, 0, 0},
              {stock.rhomax, 0, 0}},
             true,
             members(j, i)};
  out.weighs_special_bonds = false;
}
