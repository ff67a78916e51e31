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

Potential::Potential(int ntypes, double skin, double thermal_energy) :
    types(ntypes), skin(skin), thermal_energy(thermal_energy),
    list_cutsq(static_cast<std::size_t>(ntypes) * ntypes, 0.0)
{
}

void Potential::set(Side side, int itype, int jtype, const PairEntry &entry)
{
  if (!entry.formula) return;
  Half &half = sides[side];
  if (half.formula.empty()) {
    const std::vector<double> zeros(list_cutsq.size());
    half = {entry.formula, entry.own, entry.shared, zeros, zeros, {}};
    half.members.resize(zeros.size() * entry.own.size());
  }
  if (!(entry.cutsq > 0.0)) return;

  const std::size_t n = types, width = entry.own.size();
  for (const std::size_t pair : {itype * n + jtype, jtype * n + itype}) {
    half.cutsq[pair] = entry.cutsq;
    half.sizes[pair] = entry.size;
    for (std::size_t m = 0; m < width; m++) half.members[pair * width + m] = entry.own[m].value;
  }
  list_within(itype, jtype, entry.cutsq);
  if (entry.size > 0.0 && (smallest_size == 0.0 || entry.size < smallest_size))
    smallest_size = entry.size;
  suits_float &= entry.suits_float;
}

void Potential::list_within(int itype, int jtype, double cutsq)
{
  const std::size_t n = types;
  const double longest = std::max(list_cutsq[itype * n + jtype], cutsq);
  list_cutsq[itype * n + jtype] = list_cutsq[jtype * n + itype] = longest;
  longest_cutoff = std::max(longest_cutoff, std::sqrt(longest));
}

Potential Potential::only(Side side, double margin) const
{
  Potential part = *this;
  part.sides[side == VDW ? COULOMB : VDW] = {};
  if (margin < 0.0) return part;

  part.longest_cutoff = 0.0;
  for (std::size_t pair = 0; pair < list_cutsq.size(); pair++) {
    const double cutoff =
        sides[side].sizes[pair] > 0.0 ? std::sqrt(sides[side].cutsq[pair]) + margin : 0.0;
    part.list_cutsq[pair] = cutoff * cutoff;
    part.longest_cutoff = std::max(part.longest_cutoff, cutoff);
  }
  return part;
}

std::string Potential::name() const
{
  return formula(VDW) + (has(VDW) && has(COULOMB) ? "_" : "") + formula(COULOMB);
}

bool Potential::acts_on(Side side, int type) const
{
  if (!has(side)) return false;
  const double *row = &sides[side].sizes[static_cast<std::size_t>(type) * types];
  return std::any_of(row, row + types, [](double size) { return size > 0.0; });
}

Scales Potential::scales(Precision precision) const
{
  if (precision == Precision::Double || reach() == 0.0) return {};
  // 32 bits span at least 32 reaches, which is more than any two atoms that a search compares.
  return {std::ldexp(power_of_two_below(reach()), 6 - 32),
          power_of_two_below(smallest_size > 0.0 ? smallest_size : reach()),
          power_of_two_below(thermal_energy)};
}

double Potential::scaled(double value, const Coefficient &dimension, const Scales &units)
{
  return std::ldexp(value,
                    -dimension.length_power * std::ilogb(units.length) -
                        dimension.energy_power * std::ilogb(units.energy));
}

bool Potential::fits_fixed_point(const Frame &frame) const
{
  if (reach() == 0.0) return true;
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
  for (const Half &half : sides)
    for (std::size_t n = 0; n < half.members.size(); n++)
      if (!(std::abs(scaled(half.members[n], half.dimensions[n % half.dimensions.size()], units)) <
            1e25))
        return false;
  return suits_float;
}

template <class T, class Value> TypeTable<T> Potential::tabulate(int fields, Value value) const
{
  const int ntypes = types;
  // Rows are padded so that a vector loop can take four types at a time.
  TypeTable<T> table{{}, {}, {}, ntypes, fields, (ntypes + 3) / 4 * 4, true};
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

template <class T> TypeTable<T> Potential::force_table(Side side) const
{
  if (!has(side)) return {};
  const Half &half = sides[side];
  const Scales units = scales(PRECISION_OF<T>);
  const std::size_t width = half.dimensions.size();
  TypeTable<T> table = tabulate<T>(1 + static_cast<int>(width), [&](std::size_t pair, int field) {
    if (!field) return half.cutsq[pair] / (units.quantum * units.quantum);
    return scaled(half.members[pair * width + field - 1], half.dimensions[field - 1], units);
  });
  for (const Coefficient &member : half.shared)
    table.shared.push_back(static_cast<T>(scaled(member.value, member, units)));
  return table;
}

template <class T> T Potential::longest_cutsq() const
{
  double longest = 0.0;
  for (const Half &half : sides)
    for (const double cutsq : half.cutsq) longest = std::max(longest, cutsq);
  const double quantum = scales(PRECISION_OF<T>).quantum;
  return static_cast<T>(longest / (quantum * quantum));
}

template <class T> TypeTable<T> Potential::list_table() const
{
  const double quantum = scales(PRECISION_OF<T>).quantum;
  // Double-precision calls reuse a list built in float, so rounding must not cost it a pair.
  const double margin = std::is_same_v<T, float> ? 1.0 + 1e-6 : 1.0;
  return tabulate<T>(1, [&](std::size_t pair, int) {
    const double cut = (std::sqrt(list_cutsq[pair]) + skin) / quantum;
    return list_cutsq[pair] > 0.0 ? cut * cut * margin : -1.0;
  });
}

template TypeTable<float> Potential::force_table(Side) const;
template TypeTable<double> Potential::force_table(Side) const;
template float Potential::longest_cutsq() const;
template double Potential::longest_cutsq() const;
template TypeTable<float> Potential::list_table() const;
template TypeTable<double> Potential::list_table() const;

}    // namespace fuse
