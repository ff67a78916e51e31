#include "fuse_host_data.h"

#include "atom.h"
#include "atom_vec.h"
#include "domain.h"
#include "force.h"
#include "molecule.h"
#include "neighbor.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

using namespace LAMMPS_NS;

namespace {

void add_specials(const LAMMPS *lmp, int i, const bool *matters, fuse::Links &links)
{
  const Atom *atom = lmp->atom;
  const int *ends = nullptr;
  const tagint *partners = nullptr;
  tagint base = 0;
  if (atom->molecular == Atom::MOLECULAR) {
    ends = atom->nspecial[i];
    partners = atom->special[i];
  } else if (atom->molecular == Atom::TEMPLATE && atom->molindex[i] >= 0) {
    const Molecule *molecule = atom->avec->onemols[atom->molindex[i]];
    if (!molecule->special) return;
    ends = molecule->nspecial[atom->molatom[i]];
    partners = molecule->special[atom->molatom[i]];
    base = atom->tag[i] - atom->molatom[i] - 1;
  } else {
    return;
  }

  for (int n = 0, end = ends[2]; n < end; n++) {
    const int level = 1 + (n >= ends[0]) + (n >= ends[1]);
    if (matters[level])
      links.specials.push_back(static_cast<fuse::int64>(base + partners[n]) * 4 + level);
  }
}

unsigned rules_with(int mask, const int *groupbits, int count)
{
  unsigned rules = 0;
  for (int n = 0; n < count; n++) rules |= static_cast<unsigned>((mask & groupbits[n]) != 0) << n;
  return rules;
}

}    // namespace

fuse::Frame LAMMPS_NS::fuse_box_frame(const LAMMPS *lmp)
{
  const Domain *domain = lmp->domain;
  const double *lo = domain->boxlo, *hi = domain->boxhi;
  fuse::Frame frame = fuse::make_frame(
      {lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]},
      domain->triclinic ? fuse::Vec3{domain->yz, domain->xz, domain->xy} : fuse::Vec3{});
  for (int k = 0; k < domain->dimension; k++) frame.wraps[k] = domain->periodicity[k];
  if (domain->deform_vremap) {
    std::copy_n(domain->h_rate, 6, frame.h_rate);
    frame.flow_group = domain->deform_groupbit;
  }
  return frame;
}

void LAMMPS_NS::fuse_inverse_masses(const Atom *atom, int first, int count, double *out)
{
  fuse_from_masses(atom, first, count, out, [](double mass, int) { return 1.0 / mass; });
}

void LAMMPS_NS::fuse_upload_masses(const Atom *atom, fuse::Engine &engine)
{
  std::vector<double> values(atom->nlocal);
  fuse_inverse_masses(atom, 0, atom->nlocal, values.data());
  engine.upload(fuse::INVERSE_MASS, values.data());
}

double LAMMPS_NS::fuse_largest_mass(const LAMMPS *lmp)
{
  const Atom *atom = lmp->atom;
  if (!atom->rmass) return *std::max_element(atom->mass + 1, atom->mass + 1 + atom->ntypes);
  double mine = atom->nlocal ? *std::max_element(atom->rmass, atom->rmass + atom->nlocal) : 0.0,
         largest;
  MPI_Allreduce(&mine, &largest, 1, MPI_DOUBLE, MPI_MAX, lmp->world);
  return largest;
}

bool LAMMPS_NS::fuse_has_fields(const LAMMPS *lmp)
{
  return lmp->atom->style_match("sph") != nullptr;
}

double LAMMPS_NS::fuse_charge_unit(const LAMMPS *lmp)
{
  return std::ldexp(1.0, std::ilogb(lmp->force->qelectron));
}

bool LAMMPS_NS::fuse_all_finite(const double *values, std::size_t count)
{
  // A sum of magnitudes is finite only if each is, and several sums keep the vector adders busy.
  constexpr std::size_t SUMS = 8;
  double sums[SUMS] = {};
  std::size_t n = 0;
  for (; n + SUMS <= count; n += SUMS)
    for (std::size_t k = 0; k < SUMS; k++) sums[k] += std::abs(values[n + k]);
  for (; n < count; n++) sums[0] += std::abs(values[n]);
  return std::isfinite(std::accumulate(sums, sums + SUMS, 0.0));
}

bool LAMMPS_NS::fuse_has_links(const LAMMPS *lmp)
{
  return lmp->neighbor->nex_group || lmp->neighbor->nex_mol || lmp->atom->molecular != Atom::ATOMIC;
}

fuse::Links LAMMPS_NS::fuse_links(const LAMMPS *lmp, int count, bool with_charges,
                                  fuse::Links earlier)
{
  const Atom *atom = lmp->atom;
  const Neighbor *neighbor = lmp->neighbor;
  fuse::Links links{std::move(earlier.atoms), std::move(earlier.specials)};
  links.specials.clear();
  links.has_rules = neighbor->nex_group || neighbor->nex_mol;
  if (neighbor->nex_group > 32 || neighbor->nex_mol > 32)
    throw std::runtime_error("over 32 neighbor exclusion rules of one kind");

  const Domain *domain = lmp->domain;
  for (int k = 0; k < 3; k++)
    links.rules.half_period[k] =
        k < domain->dimension && domain->periodicity[k] ? domain->prd_half[k] : HUGE_VAL;
  for (int n = 0; n < neighbor->nex_mol; n++)
    if (neighbor->ex_mol_intra[n]) links.rules.intra_rules |= 1U << n;
  for (int level = 1; level <= 3; level++)
    if (neighbor->special_flag[level] == 0) links.rules.dropped_levels |= 1U << level;

  // Neighbor's flag is 1 for a level that counts in full, but it asks about charges even if there are none.
  bool matters[4] = {};
  for (int level = 1; level <= 3; level++)
    matters[level] = neighbor->special_flag[level] != 1 &&
        (with_charges || lmp->force->special_lj[level] != 1.0);

  links.atoms.resize(count);
  for (int i = 0; i < count; i++) {
    fuse::AtomLinks &own = links.atoms[i];
    own = {atom->tag[i], 0, static_cast<int>(links.specials.size()), 0, 0, 0, 0, 0};
    if (links.has_rules) {
      own.molecule = neighbor->nex_mol ? atom->molecule[i] : 0;
      own.first_rules = rules_with(atom->mask[i], neighbor->ex1_bit, neighbor->nex_group);
      own.second_rules = rules_with(atom->mask[i], neighbor->ex2_bit, neighbor->nex_group);
      own.molecule_rules = rules_with(atom->mask[i], neighbor->ex_mol_bit, neighbor->nex_mol);
    }
    if (i < atom->nlocal) add_specials(lmp, i, matters, links);
    if (links.specials.size() > INT_MAX)
      throw std::runtime_error("over 2^31 special neighbors on one rank");
    own.nspecial = static_cast<int>(links.specials.size()) - own.first_special;
  }

  return links;
}

double LAMMPS_NS::fuse_sort_bin_size(const LAMMPS *lmp)
{
  const Domain *domain = lmp->domain;
  const double stock =
      lmp->atom->userbinsize > 0.0 ? lmp->atom->userbinsize : 0.5 * lmp->neighbor->cutneighmax;
  const double volume = domain->xprd * domain->yprd * (domain->dimension == 3 ? domain->zprd : 1.0);
  // Below this many bins, the stock size stays, and with it the order of atoms in dumps.
  const double most_bins = 16.0 * static_cast<double>(lmp->atom->natoms) + 65536.0;
  const double least = std::pow(volume / most_bins, 1.0 / domain->dimension);
  return stock > 0.0 && stock < least ? least : lmp->atom->userbinsize;
}
