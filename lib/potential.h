#ifndef FUSE_POTENTIAL_H
#define FUSE_POTENTIAL_H

#include "space.h"

#include <string>
#include <type_traits>
#include <vector>

namespace fuse {

enum class Precision { Mixed, Double };

template <class T>
constexpr Precision PRECISION_OF = std::is_same_v<T, float> ? Precision::Mixed : Precision::Double;

// A member of a formula's coefficients, of dimension energy^energy_power length^length_power.
struct Coefficient {
  double value;
  int length_power;
  int energy_power;
};

// The units of a loop. Float has too little range for r^-14 in SI units, so mixed precision works
// in units near the potential's own. They are powers of two, and converting is exact.
struct Scales {
  double quantum = 1.0;    // of a coordinate difference
  double length = 1.0;     // of the formula
  double energy = 1.0;

  // From a squared coordinate difference to the formula's rsq.
  double to_rsq() const { return quantum * quantum / (length * length); }
  // From sums of fpair * delta, and of fpair * delta * delta, to the user's units.
  double to_force() const { return energy * quantum / (length * length); }
  double to_virial() const { return energy * to_rsq(); }
};

// A table's field for all pairs of types lies at [(itype * fields + field) * stride + jtype].
template <class T> struct TypeTable {
  std::vector<T> values;
  // The same with each pair's fields side by side, padded to a multiple of 16 bytes.
  std::vector<T> by_pair;
  int ntypes = 0, fields = 0, stride = 0;
  bool uniform = true;    // all pairs of types are alike

  T at(int itype, int field, int jtype) const
  {
    return values[(static_cast<std::size_t>(itype) * fields + field) * stride + jtype];
  }
};

// A two-body formula and its coefficients. Types count from 0. A pair that was never set does not
// interact.
class Potential {
 public:
  Potential() = default;
  // `thermal_energy` is any typical energy in the user's units.
  Potential(std::string formula, int ntypes, double skin, double thermal_energy);

  // `size` is the distance over which this pair's force changes, or 0 if it has no force.
  void set(int itype, int jtype, double cutsq, double size,
           const std::vector<Coefficient> &coefficients);

  void exclude(int itype, int jtype);

  const std::string &formula() const { return name; }
  double reach() const { return longest_cutoff > 0.0 ? longest_cutoff + skin : 0.0; }
  Scales scales(Precision precision) const;

  // Whether float and 32-bit coordinates hold the accuracy that mixed precision promises.
  bool suits_mixed() const;
  bool fits_fixed_point(const Frame &frame) const;

  // Field 0 is the squared cutoff, in the units of a coordinate difference. The formula's
  // coefficients follow. T is float for mixed precision.
  template <class T> TypeTable<T> force_table() const;
  // One field: cutoff plus skin, squared, or -1 for a pair that is never listed.
  template <class T> TypeTable<T> list_table() const;

 private:
  template <class T, class Value> TypeTable<T> tabulate(int fields, Value value) const;
  double scaled(std::size_t pair, int member, const Scales &units) const;

  std::string name;
  int ntypes = 0;
  double skin = 0.0, thermal_energy = 1.0;
  double longest_cutoff = 0.0, smallest_size = 0.0;
  std::vector<Coefficient> dimensions;
  std::vector<double> cutsq, members;
};

}    // namespace fuse

#endif
