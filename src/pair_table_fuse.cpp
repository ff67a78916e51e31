// pair_style table. Each way of interpolating is a special case of a cubic in r^2.

#include "fuse_interaction.h"
#include "pair_core_fuse.h"

using namespace LAMMPS_NS;

std::string LAMMPS_NS::fuse_obstacle(const PairTable &stock)
{
  return stock.tabstyle == PairTable::BITMAP ? "the steps of a bitmap table are uneven" : "";
}

void LAMMPS_NS::fuse_describe(const PairTable &stock, int i, int j, FuseInteraction &out)
{
  const PairTable::Table &table = stock.tables[stock.tabindex[i][j]];
  const int steps = stock.tablength - 1;
  const auto curve = [&](const double *values, const double *bends, int length_power) {
    return out.curve(values, steps, length_power, 1, [&](int n) -> FuseInteraction::Knot {
      if (stock.tabstyle == PairTable::LOOKUP) return {values[n]};
      const double rise = values[n + 1] - values[n];
      if (stock.tabstyle == PairTable::LINEAR) return {values[n], rise};
      const double here = bends[n] * table.deltasq6, next = bends[n + 1] * table.deltasq6;
      return {values[n], rise - 2.0 * here - next, 3.0 * here, next - here};
    });
  };
  out.vdw = {"table",
             stock.cutsq[i][j],
             0.25 * table.cut,
             {{table.innersq, 2, 0},
              {table.invdelta, -2, 0},
              {steps - 1.0, 0, 0},
              curve(table.f, table.f2, -2),
              curve(table.e, table.e2, 0)},
             {}};
  // Rounding would put some pairs on the wrong stair.
  out.vdw.suits_float = stock.tabstyle != PairTable::LOOKUP;
}
