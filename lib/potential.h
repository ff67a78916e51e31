#ifndef FUSE_POTENTIAL_H
#define FUSE_POTENTIAL_H

#include "fluid.h"

#include <memory>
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
  double weight = 1.0;    // of forces, and not of tallies

  // From a squared coordinate difference to the formula's rsq.
  double to_rsq() const { return quantum * quantum / (length * length); }
  // From sums of fpair * delta, and of fpair * delta * delta, to the user's units.
  double to_force() const { return weight * energy * quantum / (length * length); }
  double to_virial() const { return energy * to_rsq(); }
};

// Records of the same fields.
template <class T> struct RecordTable {
  static constexpr int FEW = 16;
  std::vector<T> records;    // each padded to a multiple of 16 bytes
  std::vector<T> few;        // field f of the first FEW records, from f * FEW on
  std::vector<T> shared;     // the coefficients that follow the fields, for all records
  int count = 0, fields = 0;
  bool uniform = true;    // all records are alike
};

// Record itype * ntypes + jtype is that of a pair of types. Its fields are also at
// values[(itype * fields + field) * stride + jtype].
template <class T> struct TypeTable : RecordTable<T> {
  std::vector<T> values;
  int ntypes = 0, stride = 0;

  T at(int itype, int field, int jtype) const
  {
    return values[(static_cast<std::size_t>(itype) * this->fields + field) * stride + jtype];
  }
};

// The two halves of a pair style; see formula/potentials.h.
enum Side { VDW, COULOMB, SIDES };

// The most g r at which the screened Coulomb force is right in float; see formula/coulomb.h.
constexpr double EWALD_FIT_RANGE = 4.5;

// One side of the interaction between two types.
struct PairEntry {
  const char *formula = nullptr;    // in lib/formula, or null if there is no such side
  double cutsq = 0.0;
  double size = 0.0;    // the distance over which the force changes, or 0 if there is no force
  std::vector<Coefficient> own, shared;    // the members of the formula's coefficients
  bool suits_float = true;
  std::vector<Coefficient> mirrored{};    // `own` with the types exchanged, if that differs
};

// The knots of formula/curves.h, four values each.
using Curves = std::vector<Coefficient>;

// The coefficients of a formula of formula/stars.h, by element, with the center's first.
struct Triplets {
  int elements = 0;
  std::vector<int> element_of_type;
  std::vector<Coefficient> pairs, triples;
  // By precision and pair: past this distance a neighbor adds nothing that it could hold.
  std::vector<double> reach[2];
  double energy = 1.0;    // about that of a bond
};

// What a style of lib/fluid.h has besides the coefficients of its pairs.
struct Fluid {
  FluidLoops loops;
  std::vector<Coefficient> by_type;    // TYPE_VALUES for each
  int dimension = 3;
  // If positive, a typical mass. It then stands for the unit of energy, since that of speed is 1.
  double mass = 0.0;
};

template <class T> struct StarTables {
  RecordTable<T> pairs, triples;
  RecordTable<T> reach_sq;    // in the units of a coordinate difference
};

// Formulas and their coefficients. Types count from 0. A pair that was never set does not
// interact.
class Potential {
 public:
  Potential() = default;
  // `thermal_energy` is any typical energy in the user's units.
  Potential(int ntypes, double skin, double thermal_energy);

  void set(Side side, int itype, int jtype, const PairEntry &entry);
  // Lists a pair out to this cutoff plus the skin, if its entries do not reach further.
  void list_within(int itype, int jtype, double cutsq);

  // For a van der Waals side that needs them.
  void set_curves(Curves given) { curves = std::make_shared<const Curves>(std::move(given)); }
  void set_triplets(Triplets given) { stars = std::make_shared<const Triplets>(std::move(given)); }
  void set_fluid(Fluid given);
  // Further layers, such as the parts of a hybrid style, share this one's lists and units.
  void add_layer(const Potential &next);
  int layers() const { return 1 + static_cast<int>(further.size()); }
  const Potential &layer(int n) const { return n ? further[n - 1] : *this; }

  // One side alone. Its lists keep their cutoffs, unless `margin` is not negative: they then go
  // that far past the side's own cutoffs, and leave out the pairs that have no force.
  Potential only(Side side, double margin) const;
  // No side at all.
  Potential nothing() const { return {types, skin, thermal_energy}; }

  int ntypes() const { return types; }
  bool has(Side side) const { return !sides[side].formula.empty(); }
  const std::string &formula(Side side) const { return sides[side].formula; }
  // These three are of all layers.
  std::string name() const;
  bool has_charges() const;
  bool is_many_body() const;    // a pair needs more of a ghost than its position, type and charge
  bool embeds() const { return formula(VDW) == "eam"; }
  const Triplets *triplets() const { return stars.get(); }
  const Fluid *fluid() const { return flows.get(); }
  // Whether a type has a force on that side with any type.
  bool acts_on(Side side, int type) const;
  bool lists_like(const Potential &other) const { return list_cutsq == other.list_cutsq; }

  double reach() const { return longest_cutoff > 0.0 ? longest_cutoff + skin : 0.0; }
  Scales scales(Precision precision) const;

  // Whether float and 32-bit coordinates hold the accuracy that mixed precision promises.
  bool suits_mixed() const;
  bool fits_fixed_point(const Frame &frame) const;

  // Field 0 is the squared cutoff, in the units of a coordinate difference. The formula's
  // coefficients follow. T is float for mixed precision.
  template <class T> TypeTable<T> force_table(Side side) const;
  // One field: cutoff plus skin, squared, or -1 for a pair that is never listed.
  template <class T> TypeTable<T> list_table() const;
  // The same for the pairs that this layer's van der Waals side has.
  template <class T> TypeTable<T> own_list_table() const;
  template <class T> std::vector<T> knots() const;
  template <class T> StarTables<T> star_tables() const;
  // Of a fluid: the types' values, and `args` with its units.
  RecordTable<double> type_values(Precision precision) const;
  FluidArgs with_units(FluidArgs args, Precision precision) const;
  // The longest squared cutoff of any force, in the same units.
  template <class T> T longest_cutsq() const;

 private:
  struct Half {
    std::string formula;
    std::vector<Coefficient> dimensions, shared;
    std::vector<double> cutsq, sizes, members;
  };

  template <class T, class Value> TypeTable<T> tabulate(int fields, Value value) const;
  template <class T> TypeTable<T> reach_table(const std::vector<double> &cutsq) const;
  static double scaled(double value, const Coefficient &dimension, const Scales &units);

  int types = 0;
  double skin = 0.0, thermal_energy = 1.0;
  double longest_cutoff = 0.0, smallest_size = 0.0;
  bool suits_float = true;
  Half sides[SIDES];
  std::vector<double> list_cutsq;
  std::shared_ptr<const Curves> curves;
  std::shared_ptr<const Triplets> stars;
  std::shared_ptr<const Fluid> flows;
  std::vector<Potential> further;
};

}    // namespace fuse

#endif
