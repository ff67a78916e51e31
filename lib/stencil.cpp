#include "stencil.h"

#include <cmath>

namespace fuse {
namespace {

int steps_for(double distance, double cell, int cells)
{
  return static_cast<int>(std::min(distance / cell + 1.0, 1.0 * cells));
}

}    // namespace

Stencil box_stencil(const CellCounts &steps, const CellCounts &grid)
{
  const int most_b = std::min(steps[1], grid[1]), most_c = std::min(steps[2], grid[2]);
  Stencil rows;
  for (int c = -most_c; c <= most_c; c++)
    for (int b = -most_b; b <= most_b; b++) rows.push_back({std::min(steps[0], grid[0]), b, c, 0});
  return rows;
}

Stencil radius_stencil(double radius, const Vec3 &cell, bool tilted, const CellCounts &grid)
{
  CellCounts steps{};
  for (int k = 0; k < 3; k++) steps[k] = steps_for(radius, cell[k], grid[k]);
  Stencil rows;
  for (StencilRow row : box_stencil(steps, grid)) {
    const double gap = std::hypot(std::max(std::abs(row.b) - 1, 0) * cell[1],
                                  std::max(std::abs(row.c) - 1, 0) * cell[2]);
    if (!tilted && gap > radius) continue;
    if (!tilted) row.reach = steps_for(std::sqrt(radius * radius - gap * gap), cell[0], grid[0]);
    rows.push_back(row);
  }
  return rows;
}

}    // namespace fuse
