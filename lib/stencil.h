#ifndef FUSE_STENCIL_H
#define FUSE_STENCIL_H

// Which cells of a grid are a cell's neighbors. Both engines search by such a table, which is the
// same for every cell.

#include "space.h"

#include <algorithm>
#include <array>
#include <vector>

namespace fuse {

#include "space/stencil_row.h"

using Stencil = std::vector<StencilRow>;
using CellCounts = std::array<int, 3>;    // along the rows of a stencil, then on the other two axes

// All cells up to `steps` away on each axis. A grid is never searched more than once round.
Stencil box_stencil(const CellCounts &steps, const CellCounts &grid);

// The 27 cells that touch a cell.
inline Stencil ring_stencil(const CellCounts &grid)
{
  return box_stencil({1, 1, 1}, grid);
}

// The cells that come within `radius` of a cell of the given thicknesses. In a tilted grid, that is
// the whole box of cells.
Stencil radius_stencil(double radius, const Vec3 &cell, bool tilted, const CellCounts &grid);

// Auto and Roomy are dense up to so many cells for each atom.
enum class CellLayout { Auto, Dense, Sparse, Roomy };
constexpr double AUTO_CELLS = 8.0, ROOMY_CELLS = 128.0;

// Whether only the occupied ones of so many cells should be stored.
inline bool is_sparse(CellLayout wanted, double cells, double atoms)
{
  constexpr double MOST_DENSE_CELLS = 1 << 28;
  if (wanted == CellLayout::Dense) return cells > MOST_DENSE_CELLS;
  const double each = wanted == CellLayout::Roomy ? ROOMY_CELLS : AUTO_CELLS;
  return wanted == CellLayout::Sparse || cells > std::min(each * atoms + 4096.0, MOST_DENSE_CELLS);
}

}    // namespace fuse

#endif
