#include "fuse_lists.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "fuse_collectives.h"
#include "fuse_host_data.h"
#include "neighbor.h"
#include "update.h"

using namespace LAMMPS_NS;
using fuse::Precision;

void FuseLists::set_potential(const fuse::Potential &potential, const fuse::SplitRule &rule,
                              const FuseWater *sites)
{
  parts.set_potential(potential, rule);
  water = sites ? std::optional(*sites) : std::nullopt;
  reach = potential.reach();
  many_body = potential.is_many_body();
  charged = atom->q_flag && (potential.has_charges() || force->kspace || force->dihedral);
  potential_is_new = true;
}

// Neighbor counts its builds, but each set-up starts the count again, so right after one the
// numbers prove nothing.
bool FuseLists::are_current() const
{
  return listed && listed_call == neighbor->ncalls && listed_step == neighbor->lastcall &&
      listed_nlocal == atom->nlocal && listed_nghost == atom->nghost &&
      (neighbor->ncalls > 0 || neighbor->ago > 0);
}

void FuseLists::adopt_neighboring()
{
  listed = true;
  listed_call = neighbor->ncalls;
  listed_step = neighbor->lastcall;
  listed_nlocal = atom->nlocal;
  listed_nghost = atom->nghost;
}

bool FuseLists::has_halo() const
{
  return self_contained && comm->nprocs > 1;
}

std::string FuseLists::obstacle() const
{
  if (!self_contained)
    return "the box is thinner than cutoff plus skin or very tilted, or an atom is outside its "
           "sub-domain";
  return has_all_terms ? "" : "a bonded term lacks an atom, or spans nearly half the box";
}

void FuseLists::follow_box()
{
  engine.set_frame(comm->nprocs > 1 ? halo.follow_box() : fuse_box_frame(lmp));
}

void FuseLists::copy_labels()
{
  const int count = atom->nlocal + (self_contained ? 0 : atom->nghost);
  types.assign(atom->type, atom->type + count);
  if (has_halo()) halo.extend(types);
  charges.resize(charged ? count : 0);
  const double per_unit = 1.0 / fuse_charge_unit(lmp);
  for (std::size_t i = 0; i < charges.size(); i++) charges[i] = per_unit * atom->q[i];
  if (has_halo() && charged) halo.extend(charges);
}

// With positions, it also checks how long the terms are.
bool FuseLists::find_terms(const double *x)
{
  term_sets = {};
  const std::shared_ptr<FuseTopology> bonded = self_contained ? topology.lock() : nullptr;
  if (!bonded && !water) return true;

  std::vector<double> plain = charges;
  for (double &charge : plain) charge *= fuse_charge_unit(lmp);
  FuseAtoms atoms{lmp, has_halo() ? &halo : nullptr, static_cast<int>(types.size()), types.data(),
                  plain.data()};
  atoms.learn_ids();
  if (water) fuse_add_sites(*water, atoms, term_sets);
  const bool whole = !bonded || bonded->add_terms(atoms, x, term_sets);
  ids = std::move(atoms.ids);
  return whole;
}

// Every rank of a term needs all of its atoms, which can take a thicker layer of ghosts than the
// pairs do, and than LAMMPS's own.
bool FuseLists::connect(const fuse::Frame &box)
{
  constexpr int MOST_TRIES = 12;
  const bool for_terms = water || !topology.expired();
  const double least =
      reach > 0.0 || !for_terms ? reach : std::max(neighbor->cutneighmax, comm->cutghostuser);
  if (update->setupflag || !for_terms) layer = 0.0;
  for (int tries = 1;; tries++) {
    const double wanted = std::max(least, layer);
    if (!halo.connect(wanted)) return false;
    copy_labels();
    has_all_terms = find_terms(nullptr);
    const double wider = wanted > 0.0 ? 1.3 * wanted : 0.01 * fuse::thickness(box, 0);
    if (has_all_terms || tries == MOST_TRIES || !fuse::images_suffice(box, wider)) return true;
    layer = wider;
  }
}

void FuseLists::arrange(Precision wanted)
{
  listed = false;
  const double *x = fuse_flat(atom->x);
  frame = fuse_box_frame(lmp);
  // An engine that finds periodic images itself saves a third of the atoms and pairs.
  self_contained = fuse::images_suffice(frame, reach);
  if (self_contained)
    self_contained =
        comm->nprocs > 1 ? connect(frame) : fuse::holds_all(frame, x, atom->nlocal, reach);

  std::vector<double> positions;
  if (has_halo()) {
    positions = halo.positions();
    x = positions.data();
    frame = halo.follow_box();
  } else {
    copy_labels();
    has_all_terms = find_terms(nullptr);
  }
  if (!self_contained) {
    const int count = atom->nlocal + atom->nghost;
    if (!fuse_all_finite(x, 3 * static_cast<std::size_t>(count)))
      error->one(FLERR, "Non-numeric atom coords - simulation unstable");
    frame = fuse::bounding_frame(x, count, reach > 0.0 ? 1e-3 * reach : domain->xprd);
    if (needs_stock_relay()) stock_relay.connect();
  }
  load(x, wanted);
  adopt_neighboring();
}

void FuseLists::load(const double *x, Precision wanted)
{
  const int nlocal = atom->nlocal, count = static_cast<int>(types.size());
  fuse::HostAtoms atoms{nlocal, count - nlocal, x, types.data(), domain->dimension};
  if (has_halo()) atoms.halo = atoms.relay = &halo;
  if (needs_stock_relay()) atoms.relay = &stock_relay;

  fuse::Links links;
  if (reach > 0.0 && fuse_has_links(lmp)) {
    links = fuse_links(lmp, has_halo() ? nlocal : count, charged, engine.take_links());
    if (has_halo()) halo.extend(links.atoms);
    // A ghost's special neighbors stay on its own rank.
    for (std::size_t i = nlocal; i < links.atoms.size(); i++)
      links.atoms[i].first_special = links.atoms[i].nspecial = 0;
    if (!links.has_rules && links.specials.empty()) links.atoms.clear();
  }

  const int most = engine.max_atoms(!links.atoms.empty());
  if (count > most)
    error->one(FLERR, "FUSE holds at most {} atoms per rank on this device; use more ranks", most);
  floats_suffice = !fuse_on_any_rank(!parts.suits_mixed(frame), lmp);
  parts.arrange(engine, atoms, charged ? charges.data() : nullptr, frame, std::move(links),
                floats_suffice ? wanted : Precision::Double);
  engine.set_terms(term_sets.sets);
  potential_is_new = false;
}

std::vector<double> FuseLists::positions_then()
{
  std::vector<double> x(3 * types.size());
  engine.download(fuse::LIST_POSITION, x.data());
  return x;
}

void FuseLists::relist(Precision wanted)
{
  load(positions_then().data(), wanted);
}

bool FuseLists::rearrange(const fuse::Frame &box, Precision precision)
{
  frame = box;
  engine.set_frame(box);
  return engine.rearrange(precision);
}

void FuseLists::reload_terms()
{
  if (!self_contained) return;
  const std::vector<double> positions = has_halo() ? halo.positions() : std::vector<double>();
  // A rank with no atoms has no positions, and no terms either.
  has_all_terms = find_terms(has_halo() ? positions.data() : fuse_flat(atom->x));
  engine.set_terms(term_sets.sets);

  std::vector<int> mine(term_sets.sets.size());
  for (std::size_t n = 0; n < mine.size(); n++) mine[n] = !term_sets.sets[n].records.empty();
  present = mine;
  MPI_Allreduce(mine.data(), present.data(), static_cast<int>(mine.size()), MPI_INT, MPI_MAX,
                world);
}

// Fixes change coefficients, charges and types without reneighboring.
void FuseLists::follow_changes(Precision wanted)
{
  const bool by_type = parts.is_split() || water;
  bool retyped = false, changed = potential_is_new;
  if (charged) {
    const double unit = fuse_charge_unit(lmp);
    const int known = self_contained ? atom->nlocal : static_cast<int>(types.size());
    retyped = by_type && !std::equal(atom->type, atom->type + known, types.begin());
    for (int i = 0; i < known; i++) changed |= atom->q[i] != unit * charges[i];
    changed = fuse_on_any_rank(changed || retyped, lmp);
  }
  if (!changed) return;

  copy_labels();
  const bool stand = !retyped &&
      parts.update(types.data(), charged ? charges.data() : nullptr,
                   static_cast<int>(types.size()));
  floats_suffice &= parts.suits_mixed(frame);
  potential_is_new = false;
  if (!by_type || !fuse_on_any_rank(!stand, lmp)) return;
  has_all_terms = find_terms(nullptr);
  relist(wanted);
}

void FuseLists::follow_host(Precision wanted)
{
  if (fuse_on_any_rank(!are_current(), lmp)) return arrange(wanted);

  follow_changes(wanted);
  if (self_contained) follow_box();
  engine.upload(fuse::POSITION, fuse_flat(atom->x));
  if (atom->ntypes > 1) engine.upload(fuse::Label::Type, atom->type);
}

void FuseLists::report_troubles(bigint again)
{
  std::vector<fuse::Trouble> troubles = engine.take_troubles();
  // The terms report what is left.
  const auto is_dealt_with = [&](const fuse::Trouble &one) {
    if (one.step >= again) return true;
    if (one.set == FUSE_MESH_TROUBLE) error->one(FLERR, "Out of range atoms - cannot compute PPPM");
    if (one.set == FUSE_TABLE_TROUBLE)
      error->one(FLERR, "Pair distance < table inner cutoff on step {}", one.step);
    if (one.set == FUSE_DENSITY_TROUBLE && !std::exchange(has_warned_of_density, true))
      error->warning(
          FLERR,
          "A per-atom density exceeded rhomax of the EAM table, and its energy was extrapolated");
    return one.set < 0;
  };
  troubles.erase(std::remove_if(troubles.begin(), troubles.end(), is_dealt_with), troubles.end());
  if (!troubles.empty()) term_sets.report(std::move(troubles), ids.data(), listed_nlocal, lmp);
}

std::string FuseLists::describe_halo() const
{
  if (!listed || !has_halo()) return {};
  return fmt::format("halo: rank 0 sends {} bytes in {} messages a step",
                     3 * sizeof(double) * halo.sent.size(), halo.message_count());
}
