#ifndef FUSE_CPU_MESH_SOLVER_H
#define FUSE_CPU_MESH_SOLVER_H

#include "cpu/atom_rows.h"
#include "cpu/loops.h"

#include <memory>

namespace fuse::cpu {

// PPPM on the owned atoms of the CPU engine.
class MeshSolver {
 public:
  virtual ~MeshSolver() = default;
  static std::unique_ptr<MeshSolver> make(Precision precision, int threads);

  // Returns false if an atom is off the mesh.
  virtual bool solve(const Evaluation &evaluation, AtomRows &atoms) = 0;
  // Adds to the atoms' answers, and sets SUMS totals.
  virtual void gather(const Evaluation &evaluation, AtomRows &atoms, double *totals) = 0;
};

}    // namespace fuse::cpu

#endif
