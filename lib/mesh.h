#ifndef FUSE_MESH_H
#define FUSE_MESH_H

// The parts of PPPM that all engines share. The formulas are in space/mesh.h.

#include "potential.h"

#include <cmath>
#include <cstdlib>
#include <optional>

namespace fuse {

#define SHARED [[gnu::always_inline]] inline
#define GLOBAL
#include "space/mesh.h"
#undef GLOBAL
#undef SHARED

// A block of mesh points, with x running fastest.
struct Brick {
  std::array<int, 3> first, count;
  std::size_t size() const { return static_cast<std::size_t>(count[0]) * count[1] * count[2]; }
};

// How several ranks come to one mesh. Every rank makes the same calls.
class MeshRanks {
 public:
  // Either each rank transforms the whole mesh, after the charges are added up...
  virtual void add_up(void *values, std::size_t count, Precision precision) = 0;

  // ...or, if there is a brick, each has a part. solve() sets SUMS results, over all ranks, and
  // fetch() gives the field of a row of the answers.
  virtual std::optional<Brick> brick() const = 0;
  virtual void solve(const double *charges, double *results) = 0;
  virtual void fetch(int row, double *field) = 0;

 protected:
  ~MeshRanks() = default;
};

// Sets the box, and what depends on it. The counts, the order and g must be there already.
void fit_mesh(MeshShape &mesh, const Frame &box, double stretch);

MeshSpline mesh_spline(int order);

// What an engine keeps from one solution to the next.
class MeshTables {
 public:
  enum Change { None, Box, Windows, Grid };    // each includes those before it
  Change follow(const MeshShape &next);

  MeshSpline spline{};
  // By axis and wave number: the square of the spline's transform, over the square of that
  // quantity's sum over all aliases.
  std::vector<double> windows;

 private:
  MeshShape shape{};
};

// A row of the whole mesh has room for its half of the spectrum.
constexpr int spectrum_row(const MeshShape &mesh)
{
  return mesh.count[0] / 2 + 1;
}
constexpr std::size_t spectrum_size(const MeshShape &mesh)
{
  return static_cast<std::size_t>(spectrum_row(mesh)) * mesh.count[1] * mesh.count[2];
}

}    // namespace fuse

#endif
