#ifndef FUSE_GPU_MESH_SOLVER_H
#define FUSE_GPU_MESH_SOLVER_H

#include "gpu/atom_rows.h"
#include "gpu/results.h"

namespace fuse::gpu {

// PPPM on a device, in one precision. Every rank has the whole mesh.
class MeshSolver {
 public:
  MeshSolver(AtomRows &atoms, Results &results, Precision precision, Shuffles shuffles) :
      atoms(atoms), device(atoms.device), results(results), precision(precision), shuffles(shuffles)
  {
  }

  // Its work goes to the side queue, where it runs beside the sweeps up to gather().
  void solve(const Evaluation &evaluation);
  void gather(const Evaluation &evaluation);

 private:
  Variant variant(const Evaluation &evaluation) const;
  void prepare(const MeshShape &mesh);
  void spread(const Evaluation &evaluation, const Buffer &charges);
  void find_fields(const Evaluation &evaluation, int first_row);

  AtomRows &atoms;
  Device &device;
  Results &results;
  const Precision precision;
  const Shuffles shuffles;
  const std::size_t real_size = precision == Precision::Mixed ? sizeof(float) : sizeof(double);

  MeshTables tables;
  bool stale = true;    // the influence function
  int points = 0;       // of the spectrum
  Array spline{device}, windows{device}, influence{device}, block_sums{device};
  Array fixed{device}, spectrum{device}, waves{device};
  std::unique_ptr<Transform> to_waves, to_fields;
  std::vector<char> on_host;
};

}    // namespace fuse::gpu

#endif
