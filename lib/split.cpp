#include "split.h"

#include <algorithm>
#include <utility>

namespace fuse {
namespace {

template <std::size_t WIDTH = 1, class T>
std::vector<T> pick(const T *values, const std::vector<int> &members)
{
  std::vector<T> picked(members.size() * WIDTH);
  for (std::size_t n = 0; n < members.size(); n++)
    std::copy_n(values + members[n] * WIDTH, WIDTH, &picked[n * WIDTH]);
  return picked;
}

}    // namespace

void Split::set_potential(const Potential &next, const SplitRule &rule)
{
  whole = std::make_shared<Potential>(next);
  floats_suffice = next.suits_mixed();
  has_sites = rule.site_distance > 0.0;
  halves[VDW] = halves[COULOMB] = nullptr;
  if (!(rule.splits || has_sites) || !next.has(COULOMB) || next.layers() > 1) return;

  nothing = std::make_shared<Potential>(next.nothing());
  for (const Side side : {VDW, COULOMB}) {
    if (!next.has(side)) continue;
    const double margin = side == COULOMB ? 2.0 * rule.site_distance : 0.0;
    halves[side] = std::make_shared<Potential>(next.only(side, rule.own_cutoffs ? margin : -1.0));
    floats_suffice &= halves[side]->suits_mixed();
  }
  has_vdw.resize(next.ntypes());
  for (int type = 0; type < next.ntypes(); type++)
    has_vdw[type] = static_cast<char>(next.acts_on(VDW, type));
}

std::vector<Split::Part> Split::divide(const int *types, const double *charges, int count) const
{
  if (!is_split()) return {{whole, {}}};
  std::vector<int> members[SIDES];
  for (int i = 0; i < count; i++) {
    if (has_vdw[types[i] - 1]) members[VDW].push_back(i);
    if (charges[i] != 0.0) members[COULOMB].push_back(i);
  }

  // A side that has nearly all atoms saves a sort and two copies by staying with them.
  const Side larger = has_sites || members[VDW].size() > members[COULOMB].size() ? VDW : COULOMB;
  std::vector<Part> parts{{nothing, {}}};
  for (const Side side : {COULOMB, VDW}) {
    if (!halves[side]) continue;
    if (side == larger && 10 * members[side].size() >= std::size_t{9} * count)
      parts[0].potential = halves[side];
    else
      parts.push_back({halves[side], std::exchange(members[side], {})});
  }
  return parts;
}

void Split::load(std::size_t part)
{
  loaded.resize(std::max(loaded.size(), part + 1));
  if (loaded[part] == current[part].potential) return;
  current[part].engine->set_potential(*current[part].potential);
  loaded[part] = current[part].potential;
}

void Split::arrange(Engine &engine, const HostAtoms &atoms, const double *charges,
                    const Frame &frame, Links links, Precision precision)
{
  current = divide(atoms.type, charges, atoms.nlocal + atoms.nghost);
  std::vector<Links> subsets(current.size());
  for (std::size_t n = 1; n < current.size() && !links.atoms.empty(); n++)
    subsets[n] = {pick(links.atoms.data(), current[n].members), links.specials, links.rules,
                  links.has_rules};

  current[0].engine = &engine;
  load(0);
  engine.arrange(atoms, frame, std::move(links), precision);
  for (std::size_t n = 1; n < current.size(); n++) {
    const std::vector<int> &members = current[n].members, types = pick(atoms.type, members);
    const std::vector<double> x = pick<3>(atoms.x, members);
    const int count = static_cast<int>(members.size());
    const int owned =
        static_cast<int>(std::ranges::lower_bound(members, atoms.nlocal) - members.begin());
    current[n].engine = &engine.add_part(members);
    load(n);
    current[n].engine->arrange({owned, count - owned, x.data(), types.data(), atoms.dimension},
                               frame, std::move(subsets[n]), precision);
  }
  set_charges(charges);
}

bool Split::update(const int *types, const double *charges, int count)
{
  const std::vector<Part> next = divide(types, charges, count);
  if (next.size() != current.size()) return false;
  for (std::size_t n = 0; n < next.size() && is_split(); n++) {
    const Potential &now = *next[n].potential, &before = *current[n].potential;
    if (next[n].members != current[n].members || now.name() != before.name() ||
        !now.lists_like(before))
      return false;
  }
  for (std::size_t n = 0; n < next.size(); n++) {
    current[n].potential = next[n].potential;
    load(n);
  }
  set_charges(charges);
  return true;
}

void Split::set_charges(const double *charges) const
{
  if (!charges) return;
  current[0].engine->set_charges(charges);
  for (std::size_t n = 1; n < current.size(); n++)
    if (current[n].potential->has(COULOMB))
      current[n].engine->set_charges(pick(charges, current[n].members).data());
}

bool Split::suits_mixed(const Frame &frame) const
{
  const auto fits = [&](const auto &part) { return !part || part->fits_fixed_point(frame); };
  return floats_suffice && fits(whole) && fits(halves[VDW]) && fits(halves[COULOMB]);
}

}    // namespace fuse
