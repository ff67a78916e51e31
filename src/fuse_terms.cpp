#include "fuse_terms.h"

#include "atom.h"
#include "fuse_collectives.h"
#include "fuse_halo.h"
#include "fuse_host_data.h"

#include <algorithm>
#include <cmath>
#include <tuple>

using namespace LAMMPS_NS;

void FuseAtoms::learn_ids()
{
  Atom *atom = lmp->atom;
  mapped = halo ? atom->nlocal : count;
  highest_id = atom->map_tag_max;
  by_id = atom->map_style == Atom::MAP_ARRAY && !lmp->kokkos ? atom->get_map_array() : nullptr;
  ids.assign(atom->tag, atom->tag + mapped);
  if (!halo) return;
  halo->extend(ids);
  halo_ghosts.reserve(count - atom->nlocal);
  for (int i = atom->nlocal; i < count; i++) halo_ghosts.emplace(ids[i], i);
}

int FuseAtoms::search(tagint id) const
{
  const int known = id > 0 && id <= highest_id ? lmp->atom->map(id) : -1;
  if (known >= 0 && known < mapped) return known;
  const auto ghost = halo_ghosts.find(id);
  return ghost == halo_ghosts.end() ? -1 : ghost->second;
}

int FuseTermSets::set_for(fuse::TermKind kind, const FuseStyles &styles)
{
  std::size_t n = 0;
  while (n < sets.size() && (sets[n].kind != kind || recipients[n] != styles)) n++;
  if (n == sets.size()) {
    sets.push_back({kind, {}, {}});
    recipients.push_back(styles);
  }
  return static_cast<int>(n);
}

int FuseTermSets::add_row(int set, const double *coefficients)
{
  std::vector<double> &table = sets[set].coefficients;
  const int width = sets[set].info().coefficients;
  table.insert(table.end(), coefficients, coefficients + width);
  return static_cast<int>(table.size() / width) - 1;
}

void FuseTermSets::report(std::vector<fuse::Trouble> troubles, const tagint *ids, int nlocal,
                          LAMMPS *lmp) const
{
  // Two threads, or a step that was run again, can find the same one.
  const auto key = [](const fuse::Trouble &one) { return std::tie(one.step, one.set, one.term); };
  std::sort(troubles.begin(), troubles.end(),
            [&](const auto &a, const auto &b) { return key(a) < key(b); });
  troubles.erase(std::unique(troubles.begin(), troubles.end(),
                             [&](const auto &a, const auto &b) { return key(a) == key(b); }),
                 troubles.end());

  Error *error = lmp->error;
  for (const fuse::Trouble &trouble : troubles) {

    const fuse::TermSet &set = sets[trouble.set];
    const int *atoms = &set.records[static_cast<std::size_t>(trouble.term) * set.width()];
    if (atoms[0] >= nlocal) continue;
    if (set.kind == fuse::TermKind::bond_fene) {
      error->warning(FLERR, "FENE bond too long: {} {} {} {}", trouble.step, ids[atoms[0]],
                     ids[atoms[1]], std::sqrt(std::abs(trouble.value)));
      if (trouble.value < 0.0) error->one(FLERR, "Bad FENE bond");
    } else {
      if (trouble.value < 0.0) error->one(FLERR, "Shake determinant = 0.0");
      error->warning(FLERR, "Shake determinant < 0.0");
    }
  }
}

FuseTermSieve::FuseTermSieve(const FuseAtoms &atoms, const double *x, FuseTermSets &sets) :
    atoms(atoms), x(x), sets(sets), nlocal(atoms.lmp->atom->nlocal), box(fuse_box_frame(atoms.lmp))
{
}

bool FuseTermSieve::is_compact(const int *indexes, int count) const
{
  constexpr double NEARLY_HALF = 0.45;
  double from[3], to[3];
  fuse::to_fraction(&box, x + std::size_t{3} * indexes[1], from);
  bool compact = true;
  for (int a = 0; a < count; a++) {
    fuse::to_fraction(&box, x + std::size_t{3} * indexes[a], to);
    for (int k = 0; k < 3; k++)
      compact &=
          !box.wraps[k] || std::abs(to[k] - from[k] - std::rint(to[k] - from[k])) < NEARLY_HALF;
  }
  return compact;
}

bool FuseTopology::add_terms(const FuseAtoms &atoms, const double *x, FuseTermSets &sets) const
{
  FuseTermSieve sieve(atoms, x, sets);
  for (const auto &source : sources) {
    source->declare(sets);
    source->list(sieve);
    sieve.source++;
  }
  if (atoms.halo)
    for (const FuseHeldTerm &term : atoms.halo->swap_with_neighbors(sieve.spanning))
      sieve.take(*sources[term.source], term);
  return !fuse_on_any_rank(!sieve.whole, atoms.lmp);
}

void LAMMPS_NS::fuse_add_sites(const FuseWater &water, const FuseAtoms &atoms, FuseTermSets &sets)
{
  const int both[] = {sets.set_for(fuse::TermKind::site_offset, {}),
                      sets.set_for(fuse::TermKind::site_force, {})};
  const double weight = 0.5 * water.share;
  for (const int set : both) sets.add_row(set, &weight);

  const int nlocal = atoms.lmp->atom->nlocal;
  const auto add = [&](int oxygen, int first_owned) {
    const int group[] = {atoms.find(atoms.ids[oxygen] + 1), oxygen,
                         atoms.find(atoms.ids[oxygen] + 2)};
    if (group[0] < 0 || group[2] < 0) atoms.lmp->error->one(FLERR, "TIP4P hydrogen is missing");
    if (atoms.types[group[0]] != water.hydrogen || atoms.types[group[2]] != water.hydrogen)
      atoms.lmp->error->one(FLERR, "TIP4P hydrogen has incorrect atom type");
    if (first_owned == (oxygen < nlocal ? oxygen : group[0] < nlocal ? group[0] : group[2]))
      for (const int set : both) sets.add(set, group, 3, 0);
  };
  for (int i = 0; i < nlocal; i++) {
    if (atoms.types[i] == water.oxygen) add(i, i);
    for (int back = 1; back <= 2 && atoms.types[i] == water.hydrogen; back++) {
      const int before = atoms.find(atoms.ids[i] - back);
      if (before >= nlocal && atoms.types[before] == water.oxygen) add(before, i);
    }
  }
}
