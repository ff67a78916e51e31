#include "potential.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace fuse {
namespace {

double power_of_two_below(double value)
{
  return std::ldexp(1.0, std::ilogb(value));
}

template <class T, class Value>
RecordTable<T> records_of(std::size_t count, int fields, Value value)
{
  RecordTable<T> table{{}, {}, {}, static_cast<int>(count), fields, true};
  table.few.resize(static_cast<std::size_t>(fields) * table.FEW);
  for (std::size_t n = 0; n < count; n++)
    for (int field = 0; field < fields || field * sizeof(T) % 16; field++) {
      const T one = field < fields ? static_cast<T>(value(n, field)) : T{};
      table.records.push_back(one);
      table.uniform &= one == table.records[field];
      if (n < table.FEW && field < fields) table.few[field * table.FEW + n] = one;
    }
  return table;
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
  // An atom is embedded even if it does not meet its own kind.
  if (!(entry.cutsq > 0.0) && !embeds()) return;

  const std::size_t n = types, width = entry.own.size();
  const auto store = [&](std::size_t pair, const std::vector<Coefficient> &members) {
    half.cutsq[pair] = entry.cutsq;
    half.sizes[pair] = entry.size;
    for (std::size_t m = 0; m < width; m++) half.members[pair * width + m] = members[m].value;
  };
  store(jtype * n + itype, entry.mirrored.empty() ? entry.own : entry.mirrored);
  store(itype * n + jtype, entry.own);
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

void Potential::set_fluid(Fluid given)
{
  if (given.mass > 0.0) thermal_energy = given.mass;
  flows = std::make_shared<const Fluid>(std::move(given));
}

void Potential::add_layer(const Potential &next)
{
  further.push_back(next);
  for (int i = 0; i < types; i++)
    for (int j = i; j < types; j++)
      list_within(i, j, next.list_cutsq[static_cast<std::size_t>(i) * types + j]);
  if (next.smallest_size > 0.0 && (smallest_size == 0.0 || next.smallest_size < smallest_size))
    smallest_size = next.smallest_size;
  for (Potential &other : further)
    std::tie(other.longest_cutoff, other.smallest_size) = std::tie(longest_cutoff, smallest_size);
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
  std::string all = formula(VDW) + (has(VDW) && has(COULOMB) ? "_" : "") + formula(COULOMB);
  for (const Potential &other : further) all += "+" + other.name();
  return all;
}

bool Potential::has_charges() const
{
  return has(COULOMB) || std::ranges::any_of(further, &Potential::has_charges);
}

bool Potential::is_many_body() const
{
  return embeds() || stars || flows || std::ranges::any_of(further, &Potential::is_many_body);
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
  bool fit = suits_float;
  const auto check = [&](double value, const Coefficient &dimension) {
    fit &= std::abs(scaled(value, dimension, units)) < 1e25;
  };
  for (const Half &half : sides)
    for (std::size_t n = 0; n < half.members.size(); n++)
      check(half.members[n], half.dimensions[n % half.dimensions.size()]);
  for (const Curves *list :
       {curves.get(), stars ? &stars->pairs : nullptr, stars ? &stars->triples : nullptr})
    for (std::size_t n = 0; list && n < list->size(); n++) check((*list)[n].value, (*list)[n]);
  // Formulas count knots in a real.
  if (curves && curves->size() / 4 > 1 << 24) return false;
  return fit && std::ranges::all_of(further, &Potential::suits_mixed);
}

template <class T, class Value> TypeTable<T> Potential::tabulate(int fields, Value value) const
{
  // Rows are padded so that a vector loop can take four types at a time.
  TypeTable<T> table{
      records_of<T>(list_cutsq.size(), fields, value), {}, types, (types + 3) / 4 * 4};
  table.values.resize(static_cast<std::size_t>(types) * fields * table.stride);
  T *out = table.values.data();
  for (int i = 0; i < types; i++)
    for (int field = 0; field < fields; field++, out += table.stride)
      for (int j = 0; j < types; j++)
        out[j] = static_cast<T>(value(static_cast<std::size_t>(i) * types + j, field));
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

template <class T> TypeTable<T> Potential::reach_table(const std::vector<double> &cutsq) const
{
  const double quantum = scales(PRECISION_OF<T>).quantum;
  // Double-precision calls reuse a list built in float, so rounding must not cost it a pair.
  const double margin = std::is_same_v<T, float> ? 1.0 + 1e-6 : 1.0;
  return tabulate<T>(1, [&](std::size_t pair, int) {
    const double cut = (std::sqrt(cutsq[pair]) + skin) / quantum;
    return cutsq[pair] > 0.0 ? cut * cut * margin : -1.0;
  });
}

template <class T> TypeTable<T> Potential::list_table() const
{
  return reach_table<T>(list_cutsq);
}

template <class T> TypeTable<T> Potential::own_list_table() const
{
  return reach_table<T>(sides[VDW].cutsq);
}

template <class T> std::vector<T> Potential::knots() const
{
  const Scales units = scales(PRECISION_OF<T>);
  std::vector<T> values(curves ? curves->size() : 0);
  for (std::size_t n = 0; n < values.size(); n++)
    values[n] = static_cast<T>(scaled((*curves)[n].value, (*curves)[n], units));
  return values;
}

template <class T> StarTables<T> Potential::star_tables() const
{
  const Scales units = scales(PRECISION_OF<T>);
  const auto table_of = [&](const std::vector<Coefficient> &members, std::size_t count) {
    const std::size_t width = members.size() / count;
    return records_of<T>(count, static_cast<int>(width), [&](std::size_t n, int field) {
      return scaled(members[n * width + field].value, members[n * width + field], units);
    });
  };
  const std::size_t n = stars->elements;
  return {table_of(stars->pairs, n * n), table_of(stars->triples, n * n * n),
          records_of<T>(n * n, 1, [&](std::size_t pair, int) {
            return std::pow(stars->reach[std::to_underlying(PRECISION_OF<T>)][pair] / units.quantum,
                            2);
          })};
}

RecordTable<double> Potential::type_values(Precision precision) const
{
  const Scales units = scales(precision);
  return records_of<double>(types, TYPE_VALUES, [&](std::size_t type, int n) {
    const Coefficient &member = flows->by_type[type * TYPE_VALUES + n];
    return scaled(member.value, member, units);
  });
}

FluidArgs Potential::with_units(FluidArgs args, Precision precision) const
{
  const Scales units = scales(precision);
  std::fill_n(args.unit, FIELDS, 1.0);
  args.unit[FIELD_ENERGY] = args.mass_unit = units.energy;
  args.unit[FIELD_LENGTH] = args.length_unit = units.length;
  args.unit[FIELD_DENSITY] = units.energy / std::pow(units.length, flows->dimension);
  args.unit[FIELD_ENERGY_RATE] = args.unit[FIELD_ENERGY] / units.length;
  args.unit[FIELD_DENSITY_RATE] = args.unit[FIELD_DENSITY] / units.length;
  args.to_length = units.quantum / units.length;
  return args;
}

#define FUSE_TABLES_IN(T)                                   \
  template TypeTable<T> Potential::force_table(Side) const; \
  template T Potential::longest_cutsq() const;              \
  template TypeTable<T> Potential::list_table() const;      \
  template TypeTable<T> Potential::own_list_table() const;  \
  template std::vector<T> Potential::knots() const;         \
  template StarTables<T> Potential::star_tables() const;
FUSE_TABLES_IN(float)
FUSE_TABLES_IN(double)
#undef FUSE_TABLES_IN

}    // namespace fuse
