#include "mesh.h"

#include <algorithm>
#include <numbers>

namespace fuse {
namespace {

constexpr double PI = std::numbers::pi;
using Polynomial = std::vector<double>;

// The pieces of a cardinal B-spline from left to right, as polynomials in the distance from each
// piece's middle, by the recursion of Cox and de Boor.
std::vector<Polynomial> spline_pieces(int order)
{
  std::vector<Polynomial> pieces{{1.0}};
  for (int degree = 1; degree < order; degree++) {
    std::vector<Polynomial> next(degree + 1, Polynomial(degree + 1));
    for (int n = 0; n < degree; n++)
      for (int p = 0; p < degree; p++) {
        const double term = pieces[n][p] / degree;
        next[n][p] += (n + 0.5) * term;
        next[n][p + 1] += term;
        next[n + 1][p] += (degree - n - 0.5) * term;
        next[n + 1][p + 1] -= term;
      }
    pieces = next;
  }
  return pieces;
}

// By Poisson's formula, the sum over aliases is a short cosine series, whose terms are the values
// of the spline of twice the order at whole numbers.
void fill_windows(int count, int order, int room, double *out)
{
  const std::vector<Polynomial> pieces = spline_pieces(2 * order);
  std::vector<double> knots(order);
  for (int n = 0; n < order; n++)
    for (int p = 2 * order - 1; p >= 0; p--) knots[n] = -0.5 * knots[n] + pieces[order + n][p];

  for (int wave = 0; wave < room; wave++) {
    const double angle = PI * wave / count;
    double all = knots[0];
    for (int n = 1; n < order; n++) all += 2.0 * knots[n] * std::cos(2.0 * n * angle);
    out[wave] = (wave ? std::pow(std::sin(angle) / angle, 2 * order) : 1.0) / (all * all);
  }
}

}    // namespace

void fit_mesh(MeshShape &mesh, const Frame &box, double stretch)
{
  std::copy_n(box.lo, 3, mesh.lo);
  std::copy_n(box.h_inv, 6, mesh.h_inv);
  mesh.h_inv[2] /= stretch;

  // LAMMPS's rule for the aliases that matter.
  Vec3 per{};
  for (int k = 0; k < 3; k++)
    per[k] = mesh.g / (PI * mesh.count[k]) * std::pow(-std::log(1e-7), 0.25);
  const double *h = box.h;
  const Vec3 wanted{h[0] * per[0], std::abs(h[5]) * per[0] + h[1] * per[1],
                    std::abs(h[4]) * per[0] + std::abs(h[3]) * per[1] + stretch * h[2] * per[2]};
  mesh.window_room = 0;
  for (int k = 0; k < 3; k++) {
    // The bound only matters in a box that has blown up.
    mesh.aliases[k] = wanted[k] < 64.0 ? static_cast<int>(wanted[k]) : 0;
    mesh.window_room =
        std::max(mesh.window_room, mesh.count[k] * mesh.aliases[k] + mesh.count[k] / 2 + 1);
  }
}

MeshSpline mesh_spline(int order)
{
  MeshSpline spline{};
  const std::vector<Polynomial> pieces = spline_pieces(order);
  for (int n = 0; n < order; n++)
    for (int p = 0; p < order; p++) spline.terms[p][n] = pieces[order - 1 - n][p];
  return spline;
}

MeshTables::Change MeshTables::follow(const MeshShape &next)
{
  Change change = None;
  if (next.g != shape.g || !std::equal(next.h_inv, next.h_inv + 6, shape.h_inv)) change = Box;
  if (next.window_room != shape.window_room) change = Windows;
  if (next.order != shape.order || !std::equal(next.count, next.count + 3, shape.count))
    change = Grid;
  shape = next;
  if (change < Windows) return change;

  spline = mesh_spline(shape.order);
  const std::size_t room = shape.window_room;
  windows.resize(3 * room);
  for (int k = 0; k < 3; k++)
    fill_windows(shape.count[k], shape.order, shape.window_room, &windows[k * room]);
  return change;
}

}    // namespace fuse
