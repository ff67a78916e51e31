#include "fuse_family.h"

#include "angle_hybrid.h"
#include "atom.h"
#include "bond_hybrid.h"
#include "dihedral_hybrid.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_host_data.h"
#include "improper_hybrid.h"
#include "neighbor.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {
// As in FuseStyle.
enum { BONDS = 1, ANGLES, DIHEDRALS, IMPROPERS };
}    // namespace

template <class Hybrid, class Base>
FuseFamily::FuseFamily(LAMMPS *lmp, Hybrid *hybrid, Base *style, const char *name) :
    lmp(lmp), top(style), top_name(name)
{
  const auto add = [this](Base *one, const char *its_name) {
    members.push_back({one, its_name, dynamic_cast<FuseBonded *>(one), one->setflag,
                       utils::strmatch(its_name, "^zero$")});
  };
  // A subclass, such as KOKKOS's, counts as stock code, and still has its parts.
  if (!hybrid || typeid(*hybrid) != typeid(Hybrid)) add(style, name);
  if (!hybrid) return;
  if (members.empty()) member_of_type = hybrid->map;
  for (int n = 0; n < hybrid->nstyles; n++) add(hybrid->styles[n], hybrid->keywords[n]);
}

std::optional<FuseFamily> FuseFamily::by_index(std::size_t index, LAMMPS *lmp)
{
  const Force &f = *lmp->force;
  if (index == BONDS && f.bond)
    return FuseFamily(lmp, dynamic_cast<BondHybrid *>(f.bond), f.bond, f.bond_style);
  if (index == ANGLES && f.angle)
    return FuseFamily(lmp, dynamic_cast<AngleHybrid *>(f.angle), f.angle, f.angle_style);
  if (index == DIHEDRALS && f.dihedral)
    return FuseFamily(lmp, dynamic_cast<DihedralHybrid *>(f.dihedral), f.dihedral,
                      f.dihedral_style);
  if (index == IMPROPERS && f.improper)
    return FuseFamily(lmp, dynamic_cast<ImproperHybrid *>(f.improper), f.improper,
                      f.improper_style);
  return {};
}

std::vector<std::shared_ptr<FuseFamily>> FuseFamily::all(LAMMPS *lmp)
{
  std::vector<std::shared_ptr<FuseFamily>> found;
  for (std::size_t index = BONDS; index <= IMPROPERS; index++)
    if (auto family = by_index(index, lmp)) found.push_back(std::make_shared<FuseFamily>(*family));
  return found;
}

FuseFamily FuseFamily::around(const FuseStyle &style, LAMMPS *lmp)
{
  return by_index(style.index(), lmp).value();
}

FuseFamily::Arrays FuseFamily::arrays() const
{
  const Atom &a = *lmp->atom;
  Neighbor &n = *lmp->neighbor;
  switch (top.index()) {
    case BONDS:
      return {"bond",     2,          a.nbondtypes, a.num_bond, a.bond_type, {nullptr, a.bond_atom},
              n.bondlist, n.nbondlist};
    case ANGLES:
      return {"angle",       3,
              a.nangletypes, a.num_angle,
              a.angle_type,  {a.angle_atom1, a.angle_atom2, a.angle_atom3},
              n.anglelist,   n.nanglelist};
    case DIHEDRALS:
      return {"dihedral",
              4,
              a.ndihedraltypes,
              a.num_dihedral,
              a.dihedral_type,
              {a.dihedral_atom1, a.dihedral_atom2, a.dihedral_atom3, a.dihedral_atom4},
              n.dihedrallist,
              n.ndihedrallist};
    default:
      return {"improper",
              4,
              a.nimpropertypes,
              a.num_improper,
              a.improper_type,
              {a.improper_atom1, a.improper_atom2, a.improper_atom3, a.improper_atom4},
              n.improperlist,
              n.nimproperlist};
  }
}

const FuseFamily::Member *FuseFamily::member_for(int type) const
{
  const int n = member_of_type ? member_of_type[type] : 0;
  return n >= 0 && members[n].is_set && members[n].is_set[type] ? &members[n] : nullptr;
}

std::string FuseFamily::stock_code() const
{
  const Arrays data = arrays();
  for (const Member &member : members)
    if (!member.fused && !member.is_zero)
      return fmt::format("{} style {} is stock code", data.kind, member.name);
  for (int type = 1; type <= data.ntypes; type++) {
    const Member *member = member_for(type);
    if (member && member->fused && !member->fused->rows(type))
      return fmt::format("{} style {} has no formula for type {}", data.kind, member->name, type);
  }
  return {};
}

bool FuseFamily::has_fused_style() const
{
  return std::any_of(members.begin(), members.end(),
                     [](const Member &member) { return member.fused; });
}

FuseStyles FuseFamily::styles() const
{
  FuseStyles all{top};
  for (const Member &member : members)
    if (member.style != top) all.push_back(member.style);
  return all;
}

std::pair<std::string, bool> FuseFamily::name_of(const FuseStyle &style) const
{
  for (const Member &member : members)
    if (member.style == style && style != top) return {member.name, true};
  return {utils::strip_style_suffix(top_name, lmp), false};
}

void FuseFamily::declare(FuseTermSets &sets)
{
  const int ntypes = arrays().ntypes;
  places.assign(ntypes + 1, {});
  ends.assign(ntypes + 1, {});
  for (int type = 1; type <= ntypes; type++) {
    const Member *member = member_for(type);
    if (!member || !member->fused) continue;
    const FuseStyles recipients =
        member->style == top ? FuseStyles{top} : FuseStyles{member->style, top};
    for (const FuseTermRow &row : member->fused->rows(type).value_or(std::vector<FuseTermRow>())) {
      const int set = sets.set_for(row.kind, recipients);
      places[type].push_back({set, sets.add_row(set, row.coefficients.data())});
    }
    const FuseEnds own = member->fused->ends();
    if (!own.weight || !(own.weight[type] > 0.0)) continue;
    ends[type] = own;
    ends_set = sets.set_for(fuse::TermKind::pair_14, {lmp->force->pair});
  }
}

// Flattened, so that the loops over a term's atoms unroll.
template <int ATOMS>
[[gnu::flatten]] void FuseFamily::list(const Arrays &data, FuseTermSieve &sieve)
{
  const tagint *const tags = lmp->atom->tag;
  // Without Newton's law, every atom of a term keeps it.
  const bool once = lmp->force->newton_bond;
  for (int i = 0, nlocal = lmp->atom->nlocal; i < nlocal; i++)
    for (int m = 0, count = data.counts[i]; m < count; m++) {
      const tagint second = data.ids[1][i][m];
      const bool mine = once || (ATOMS > 2 ? second == tags[i] : second > tags[i]);
      if (!mine || data.types[i][m] <= 0) continue;
      FuseHeldTerm term{{ATOMS > 2 ? data.ids[0][i][m] : tags[i], second}, ATOMS, 0, {}};
      for (int a = 2; a < ATOMS; a++) term.ids[a] = data.ids[a][i][m];
      term.types[0] = data.types[i][m];
      sieve.take(*this, term);
    }
}

void FuseFamily::list(FuseTermSieve &sieve)
{
  const Arrays data = arrays();
  if (data.atoms == 2) list<2>(data, sieve);
  if (data.atoms == 3) list<3>(data, sieve);
  if (data.atoms == 4) list<4>(data, sieve);
}

void FuseFamily::add(const FuseHeldTerm &term, const int *indexes, const FuseAtoms &atoms,
                     FuseTermSets &sets)
{
  const int type = term.types[0];
  for (const Place &place : places[type]) sets.add(place.set, indexes, term.atoms, place.row);
  if (term.atoms == 4 && ends[type].weight) add_ends(indexes, type, atoms, sets);
}

void FuseFamily::add_ends(const int *indexes, int type, const FuseAtoms &atoms,
                          FuseTermSets &sets) const
{
  const FuseEnds &pair = ends[type];
  const int two[] = {indexes[0], indexes[3]}, i = atoms.types[two[0]], j = atoms.types[two[1]];
  const double weight = pair.weight[type];
  const double repel = weight * pair.repel[i][j], attract = weight * pair.attract[i][j];
  const double row[] = {
      repel, attract, repel / 12.0 * pair.inv6_product - attract / 6.0 * pair.inv3_product,
      weight * lmp->force->qqrd2e * atoms.charges[two[0]] * atoms.charges[two[1]], pair.fade};
  sets.add(ends_set, two, 2, sets.add_row(ends_set, row));
}
