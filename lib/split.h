#ifndef FUSE_SPLIT_H
#define FUSE_SPLIT_H

// A pair style as two parts with atoms, lists and kernels of their own, so that neutral atoms skip
// the electrostatics, and atoms with no van der Waals term skip that.

#include "engine.h"

#include <memory>

namespace fuse {

struct SplitRule {
  bool splits = false;
  // Whether each side may have lists at its own cutoffs. They miss other pairs than the whole
  // style's lists do, so it is only for a schedule of rebuilds that misses none.
  bool own_cutoffs = false;
  // If positive, charges sit on sites up to this far from their atoms, and the potential is split.
  double site_distance = 0.0;
};

// Gives an engine a potential, whole or in parts, and the atoms and charges that go with each.
class Split {
 public:
  struct Part {
    std::shared_ptr<const Potential> potential;
    std::vector<int> members;    // empty in part 0, which has all atoms
    Engine *engine = nullptr;
  };

  void set_potential(const Potential &next, const SplitRule &rule);
  // `charges` cover the ghosts too, and may be null if the potential has no Coulomb side.
  void arrange(Engine &engine, const HostAtoms &atoms, const double *charges, const Frame &frame,
               Links links, Precision precision);
  // Passes on a new potential or new charges, for the same types. Returns false if that needs new
  // lists. A whole style keeps its lists through any change, as in LAMMPS.
  bool update(const int *types, const double *charges, int count);

  bool is_split() const { return halves[COULOMB] != nullptr; }
  bool suits_mixed(const Frame &frame) const;
  // Part 0 has no side if both sides leave out many atoms.
  const std::vector<Part> &parts() const { return current; }

 private:
  std::vector<Part> divide(const int *types, const double *charges, int count) const;
  void load(std::size_t part);
  void set_charges(const double *charges) const;

  std::shared_ptr<const Potential> whole, nothing, halves[SIDES];
  bool has_sites = false, floats_suffice = true;
  std::vector<char> has_vdw;    // by type
  std::vector<Part> current;
  std::vector<std::shared_ptr<const Potential>> loaded;    // into each part's engine
};

}    // namespace fuse

#endif
