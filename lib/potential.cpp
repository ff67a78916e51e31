#include "potential.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

namespace fuse {
namespace {

double power_of_two_below(double value)
{
  return std::ldexp(1.0, std::ilogb(value));
}

}    // namespace

Potential::Potential(std::string formula, int ntypes, double skin, double thermal_energy) :
    name(std::move(formula)), ntypes(ntypes), skin(skin), thermal_energy(thermal_energy),
    cutsq(static_cast<std::size_t>(ntypes) * ntypes, 0.0)
{
}

void Potential::set(int itype, int jtype, double pair_cutsq, double size,
                    const std::vector<Coefficient> &coefficients)
{
  if (dimensions.empty()) {
    dimensions = coefficients;
    members.assign(cutsq.size() * dimensions.size(), 0.0);
  }
  if (!(pair_cutsq > 0.0)) return;
  const std::size_t n = ntypes;
  for (const std::size_t pair : {itype * n + jtype, jtype * n + itype}) {
    cutsq[pair] = pair_cutsq;
    for (std::size_t m = 0; m < dimensions.size(); m++)
      members[pair * dimensions.size() + m] = coefficients[m].value;
  }
  longest_cutoff = std::max(longest_cutoff, std::sqrt(pair_cutsq));
  if (size > 0.0 && (smallest_size == 0.0 || size < smallest_size)) smallest_size = size;
}

void Potential::exclude(int itype, int jtype)
{
  const std::size_t n = ntypes;
  cutsq[itype * n + jtype] = cutsq[jtype * n + itype] = 0.0;
}

Scales Potential::scales(Precision precision) const
{
  if (precision == Precision::Double || reach() == 0.0) return {};
  // 32 bits span at least 32 reaches, which is more than any two atoms that a search compares.
  return {std::ldexp(power_of_two_below(reach()), 6 - 32),
          power_of_two_below(smallest_size > 0.0 ? smallest_size : reach()),
          power_of_two_below(thermal_energy)};
}

double Potential::scaled(std::size_t pair, int member, const Scales &units) const
{
  const Coefficient &dimension = dimensions[member];
  return std::ldexp(members[pair * dimensions.size() + member],
                    -dimension.length_power * std::ilogb(units.length) -
                        dimension.energy_power * std::ilogb(units.energy));
}

bool Potential::fits_fixed_point(const Frame &frame) const
{
  // FUSE_ROUNDER works below 2^51 quanta.
  const double limit = std::ldexp(scales(Precision::Mixed).quantum, 48);
  return std::all_of(frame.h, frame.h + 6, [=](double edge) { return std::abs(edge) < limit; });
}

bool Potential::suits_mixed() const
{
  const Scales units = scales(Precision::Mixed);
  // A steep potential multiplies the rounding of a distance about tenfold.
  if (reach() > 0.0 && units.quantum > 4e-7 * (smallest_size > 0.0 ? smallest_size : reach()))
    return false;
  for (std::size_t pair = 0; pair < cutsq.size(); pair++)
    for (std::size_t m = 0; m < dimensions.size(); m++)
      if (!(std::abs(scaled(pair, static_cast<int>(m), units)) < 1e25)) return false;
  return true;
}

template <class T, class Value> TypeTable<T> Potential::tabulate(int fields, Value value) const
{
  // Rows are padded so that a vector loop can take four types at a time.
  TypeTable<T> table{{}, {}, ntypes, fields, (ntypes + 3) / 4 * 4, true};
  table.values.resize(static_cast<std::size_t>(ntypes) * fields * table.stride);
  T *out = table.values.data();
  for (int i = 0; i < ntypes; i++)
    for (int field = 0; field < fields; field++, out += table.stride)
      for (int j = 0; j < ntypes; j++) {
        out[j] = static_cast<T>(value(static_cast<std::size_t>(i) * ntypes + j, field));
        table.uniform &= out[j] == table.at(0, field, 0);
      }
  for (int i = 0; i < ntypes; i++)
    for (int j = 0; j < ntypes; j++)
      for (int field = 0; field < fields || field * sizeof(T) % 16; field++)
        table.by_pair.push_back(field < fields ? table.at(i, field, j) : T{});
  return table;
}

template <class T> TypeTable<T> Potential::force_table() const
{
  const Scales units = scales(PRECISION_OF<T>);
  return tabulate<T>(1 + static_cast<int>(dimensions.size()), [&](std::size_t pair, int field) {
    return field ? scaled(pair, field - 1, units) : cutsq[pair] / (units.quantum * units.quantum);
  });
}

template <class T> TypeTable<T> Potential::list_table() const
{
  const double quantum = scales(PRECISION_OF<T>).quantum;
  // Double-precision calls reuse a list built in float, so rounding must not cost it a pair.
  const double margin = std::is_same_v<T, float> ? 1.0 + 1e-6 : 1.0;
  return tabulate<T>(1, [&](std::size_t pair, int) {
    const double cut = (std::sqrt(cutsq[pair]) + skin) / quantum;
    return cutsq[pair] > 0.0 ? cut * cut * margin : -1.0;
  });
}

template TypeTable<float> Potential::force_table() const;
template TypeTable<double> Potential::force_table() const;
template TypeTable<float> Potential::list_table() const;
template TypeTable<double> Potential::list_table() const;

}    // namespace fuse
