#ifndef LMP_FUSE_CHECK_H
#define LMP_FUSE_CHECK_H

#include "fuse_tallies.h"
#include "pointers.h"

#include <array>
#include <functional>
#include <string>

namespace LAMMPS_NS {

class FuseSession;
class VerletFuse;

// `fuse check N`: evaluates the fused force styles as a step would, and then their stock code on the
// same atoms. It runs ahead of the step's own evaluation, which replaces all that it leaves behind.
class FuseCheck : protected Pointers {
 public:
  // Takes eflag and vflag. It leaves the forces in LAMMPS's arrays, with current ghosts and lists.
  using Evaluate = std::function<void(int, int)>;

  FuseCheck(LAMMPS *lmp, VerletFuse &verlet, FuseSession &session);

  bool is_due() const;
  // `in_engine` is null in host mode. Stops with an error if a difference is past its bound.
  void compare(const Evaluate &in_engine);
  std::string describe() const;

 private:
  enum Quantity { FORCES, ENERGY, VIRIAL, QUANTITIES };
  using Differences = std::array<double, QUANTITIES>;

  // Of all ranks.
  struct Totals {
    double energy = 0.0, energy_terms = 0.0, virial[6] = {};
  };
  // What the pair style gives an owned atom.
  struct Share {
    double energy, virial_trace;
  };
  struct Answers {
    std::vector<double> forces;
    Totals totals;
  };
  class StockCode;

  // With all distances longer by the part `stretch`. Per-atom energies are of the pair style alone.
  void on_host(int eflag, int vflag, double stretch = 0.0);
  std::vector<double> forces() const;
  Totals totals() const;
  std::vector<Share> shares(double stretch);
  std::vector<Share> jumps();
  Differences differences(const Answers &ours, const Answers &stock,
                          const std::vector<Share> &sizes, const std::vector<Share> &jumps) const;
  double spacing() const;

  VerletFuse &verlet;
  FuseSession &session;
  FuseStyles styles;    // those that are fused, or have a fused part
  bigint count = 0;
  Differences largest{};
};

}    // namespace LAMMPS_NS

#endif
