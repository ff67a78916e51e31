#ifndef LMP_FUSE_TALLIES_H
#define LMP_FUSE_TALLIES_H

#include <variant>
#include <vector>

namespace fuse {
enum class Tally;
}

namespace LAMMPS_NS {

class Angle;
class Bond;
class Dihedral;
class Fix;
class Improper;
class KSpace;
class Pair;

// A stock object that reports energies and virials.
using FuseStyle = std::variant<Pair *, Bond *, Angle *, Dihedral *, Improper *, KSpace *, Fix *>;
using FuseStyles = std::vector<FuseStyle>;

// Where a style keeps its results. Those that it does not want now are null.
struct FuseTallies {
  explicit FuseTallies(const FuseStyle &style);
  // Adds an engine's SUMS totals.
  void add(const double *totals, double weight = 1.0) const;

  double *energy = nullptr, *coulomb = nullptr, *virial = nullptr;
  double *atom_energy = nullptr, *atom_virial = nullptr;
};

// Sets a style's flags, and clears the results that they ask for.
void fuse_start_tallies(const FuseStyle &style, int eflag, int vflag);
fuse::Tally fuse_tally_for(int eflag, int vflag);

}    // namespace LAMMPS_NS

#endif
