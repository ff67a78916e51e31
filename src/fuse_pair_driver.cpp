#include "fuse_pair_driver.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_collectives.h"
#include "fuse_halo.h"
#include "fuse_host_data.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "gpu/fuse_devices.h"
#include "input.h"
#include "neigh_request.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using fuse::Field;
using fuse::Precision;

namespace {

constexpr int SUFFIX_LENGTH = sizeof "/fuse" - 1;

bool all_finite(const double *values, std::size_t count)
{
  // A sum of magnitudes is finite only if each is, and four sums keep the adder busy.
  double sums[4] = {};
  for (std::size_t n = 0; n < count; n++) sums[n % 4] += std::abs(values[n]);
  return std::isfinite(sums[0] + sums[1] + sums[2] + sums[3]);
}

}    // namespace

FusePairDriver::FusePairDriver(LAMMPS *lmp, Pair &pair, FusePair &style) :
    Pointers(lmp), pair(pair), style(style), session(FuseSession::activate(lmp)),
    halo(std::make_unique<FuseHalo>(lmp))
{
  session->drivers.push_back(this);
}

FusePairDriver::~FusePairDriver()
{
  auto &drivers = session->drivers;
  drivers.erase(std::find(drivers.begin(), drivers.end(), this));
}

void FusePairDriver::init_style(const std::function<void()> &stock_init_style)
{
  const int earlier_requests = neighbor->nrequest;
  stock_init_style();
  fused = fuse_pair_obstacle(lmp).empty();
  if (!fused) return;

  // LAMMPS would spend longer on its list than we do on the whole step.
  while (neighbor->nrequest > earlier_requests) {
    NeighRequest *&request = neighbor->requests[--neighbor->nrequest];
    delete request;
    request = nullptr;
  }
  pair.list = nullptr;

  const std::string key = fmt::format("{} {}", session->settings.engine_key(), comm->nthreads);
  if (key != backend_key) {
    fused = false;
    backend = std::make_unique<FuseEngine>(
        fuse_open_engine(session->settings, session->rank_on_node, lmp));
    backend_key = key;
    fused = true;
  }
  serves.assign(static_cast<std::size_t>(atom->ntypes) * atom->ntypes, false);
  initializing = coefficients_changed = true;
  listed = false;
}

void FusePairDriver::note_coefficients(int i, int j)
{
  if (initializing) serves[static_cast<std::size_t>(i - 1) * atom->ntypes + j - 1] = true;
  coefficients_changed = true;
}

fuse::Engine &FusePairDriver::engine() const
{
  return *backend->engine;
}

// Returns whether the engine got new coefficients.
bool FusePairDriver::load_potential()
{
  initializing = false;
  if (!coefficients_changed) return false;
  const int ntypes = atom->ntypes;
  constexpr double TYPICAL_TEMPERATURE = 100.0;
  potential = std::make_unique<fuse::Potential>(style.formula(), ntypes, neighbor->skin,
                                                force->boltz * TYPICAL_TEMPERATURE);
  for (int i = 1; i <= ntypes; i++)
    for (int j = i; j <= ntypes; j++)
      if (serves[static_cast<std::size_t>(i - 1) * ntypes + j - 1])
        style.describe(i, j, *potential);
  for (int n = 0; n < neighbor->nex_type; n++)
    potential->exclude(neighbor->ex1_type[n] - 1, neighbor->ex2_type[n] - 1);
  engine().set_potential(*potential);
  coefficients_changed = false;
  return true;
}

// Neighbor counts its builds, but each set-up starts the count again, so right after one the
// numbers prove nothing.
bool FusePairDriver::lists_are_current() const
{
  return listed && listed_call == neighbor->ncalls && listed_step == neighbor->lastcall &&
      listed_nlocal == atom->nlocal && listed_nghost == atom->nghost &&
      (neighbor->ncalls > 0 || neighbor->ago > 0);
}

void FusePairDriver::adopt_neighboring()
{
  listed = true;
  listed_call = neighbor->ncalls;
  listed_step = neighbor->lastcall;
  listed_nlocal = atom->nlocal;
  listed_nghost = atom->nghost;
}

void FusePairDriver::follow_box()
{
  engine().set_frame(comm->nprocs > 1 ? halo->follow_box() : fuse_box_frame(lmp));
}

void FusePairDriver::arrange(Precision wanted)
{
  listed = false;
  fuse::HostAtoms atoms{atom->nlocal, 0, fuse_flat(atom->x), atom->type, domain->dimension};
  const double reach = potential->reach();
  fuse::Frame space = fuse_box_frame(lmp);
  // An engine that finds periodic images itself saves a third of the atoms and pairs.
  self_contained = fuse::images_suffice(space, reach) &&
      (comm->nprocs > 1 ? halo->connect(reach)
                        : fuse::holds_all(space, atoms.x, atoms.nlocal, reach));
  if (!self_contained) atoms.nghost = atom->nghost;
  fuse::Links links = fuse_links(lmp, atoms.nlocal + atoms.nghost);

  std::vector<double> positions;
  std::vector<int> types;
  if (!self_contained) {
    const int count = atoms.nlocal + atoms.nghost;
    if (!all_finite(atoms.x, 3 * static_cast<std::size_t>(count)))
      error->one(FLERR, "Non-numeric atom coords - simulation unstable");
    space = fuse::bounding_frame(atoms.x, count, reach > 0.0 ? 1e-3 * reach : domain->xprd);
  } else if (comm->nprocs > 1) {
    positions = halo->positions();
    types.assign(atom->type, atom->type + atom->nlocal);
    halo->extend(types);
    if (fuse_has_links(lmp)) halo->extend(links.atoms);
    // A ghost's special neighbors stay on its own rank.
    for (std::size_t i = atoms.nlocal; i < links.atoms.size(); i++)
      links.atoms[i].first_special = links.atoms[i].nspecial = 0;
    atoms = {atoms.nlocal,     static_cast<int>(halo->images.size()),
             positions.data(), types.data(),
             atoms.dimension,  halo.get()};
    space = halo->follow_box();
  }
  if (!links.has_rules && links.specials.empty()) links.atoms.clear();

  const int most = engine().max_atoms(!links.atoms.empty());
  if (atoms.nlocal > most - atoms.nghost)
    error->one(FLERR, "FUSE holds at most {} atoms per rank on this device; use more ranks", most);
  suits_mixed =
      !fuse_on_any_rank(!potential->suits_mixed() || !potential->fits_fixed_point(space), lmp);
  engine().arrange(atoms, space, std::move(links), suits_mixed ? wanted : Precision::Double);
  adopt_neighboring();
}

void FusePairDriver::follow_host(Precision wanted)
{
  if (load_potential()) suits_mixed &= potential->suits_mixed();
  if (fuse_on_any_rank(!lists_are_current(), lmp)) return arrange(wanted);
  if (self_contained) follow_box();
  engine().upload(fuse::POSITION, fuse_flat(atom->x));
  // Monte Carlo fixes swap types without reneighboring.
  if (atom->ntypes > 1) engine().upload(fuse::Label::Type, atom->type);
}

bool FusePairDriver::steps_are_mixed() const
{
  return session->settings.precision == "mixed" && suits_mixed;
}

Precision FusePairDriver::step_precision() const
{
  return steps_are_mixed() && !overlapping ? Precision::Mixed : Precision::Double;
}

bool FusePairDriver::fetched_forces_are_extreme() const
{
  // Lennard-Jones atoms feel this at a third of their diameter; float overflows at a hundredth.
  const fuse::Scales scales = potential->scales(Precision::Mixed);
  const double limit = 1e6 * scales.energy / scales.length;
  const auto is_moderate = [=](double f) { return std::abs(f) < limit; };
  return fuse_on_any_rank(!std::all_of(buffer.begin(), buffer.end(), is_moderate), lmp);
}

void FusePairDriver::check_overlaps()
{

  engine().run({Precision::Double, evaluation(0, 0), {}, true});
  fetch(fuse::FORCE);
  overlapping = fetched_forces_are_extreme();
}

fuse::Evaluation FusePairDriver::evaluation(int eflag, int vflag) const
{
  fuse::Evaluation made;
  if (vflag) made.tally = fuse::Tally::Virial;
  if (eflag) made.tally = fuse::Tally::Global;
  if (eflag & ENERGY_ATOM || vflag & (VIRIAL_ATOM | VIRIAL_CENTROID))
    made.tally = fuse::Tally::PerAtom;
  std::copy_n(force->special_lj, 4, made.special_weight.begin());
  return made;
}

void FusePairDriver::warm_up()
{
  if (fused && listed && update->nsteps > 0) engine().warm_up(step_precision());
}

void FusePairDriver::count(Precision precision)
{
  evaluations[static_cast<int>(precision)]++;
}

double FusePairDriver::reach() const
{
  return potential->reach();
}

void FusePairDriver::compute(int eflag, int vflag)
{
  calls++;
  fuse_guarded(error, [&] {
    const bool mixed = session->in_own_evaluation && session->settings.precision == "mixed";
    const Precision wanted = mixed ? Precision::Mixed : Precision::Double;
    follow_host(wanted);
    fuse::Sweep sweep{suits_mixed ? wanted : Precision::Double, evaluation(eflag, vflag), {}, true};
    std::vector<double> totals;
    for (;; sweep.precision = Precision::Double) {
      engine().run(sweep);
      totals = engine().collect();
      fetch(fuse::FORCE);
      // In host mode a fix can put an atom anywhere, with forces past the range of float.
      if (sweep.precision == Precision::Double ||
          (all_finite(buffer.data(), buffer.size()) && all_finite(totals.data(), totals.size())))
        break;
    }
    if (update->setupflag) overlapping = fetched_forces_are_extreme();
    add_fetched(fuse_flat(atom->f));
    count(sweep.precision);
    publish(eflag, vflag, totals.data());
  });
}

void FusePairDriver::fetch(Field field)
{
  buffer.resize(static_cast<std::size_t>(atom->nlocal) * field.count);
  engine().download(field, buffer.data());
}

void FusePairDriver::add_fetched(double *to) const
{
  for (std::size_t n = 0; n < buffer.size(); n++) to[n] += buffer[n];
}

void FusePairDriver::publish(int eflag, int vflag, const double *totals)
{
  style.start_tallies(eflag, vflag);
  if (pair.eflag_global) {
    pair.eng_vdwl = totals[fuse::SUM_ENERGY];
    pair.eng_coul = totals[fuse::SUM_COULOMB];
  }
  if (pair.vflag_global) std::copy_n(totals + fuse::SUM_VIRIAL, 6, pair.virial);
  if (pair.eflag_atom) {
    fetch(fuse::ENERGY);
    add_fetched(pair.eatom);
  }
  if (pair.vflag_atom) {
    fetch(fuse::VIRIAL);
    add_fetched(fuse_flat(pair.vatom));
  }
}

// LAMMPS strips a suffix from a stored name only while the suffix is on, and in data files never.
// The name is the last thing written before the style is called, so it can be written over; the
// style's own record then covers the five bytes left behind.
void FusePairDriver::store_stock_name_in_restart(FILE *file) const
{
  std::string name = force->pair_match_ptr(&pair);
  if (force->pair == &pair) name = utils::strip_style_suffix(name, lmp);
  if (!utils::strmatch(name, "/fuse$")) return;
  if (fseek(file, -static_cast<long>(sizeof(int) + name.size() + 1), SEEK_CUR) != 0) return;
  name.resize(name.size() - SUFFIX_LENGTH);
  const int length = static_cast<int>(name.size()) + 1;
  fwrite(&length, sizeof length, 1, file);
  fwrite(name.c_str(), 1, length, file);
}

void FusePairDriver::store_stock_name_in_data(FILE *file) const
{
  // write_coeff calls the same functions, after a heading of its own.
  if (force->pair != &pair || !utils::strmatch(input->command ? input->command : "", "^write_data"))
    return;
  if (fseek(file, -(SUFFIX_LENGTH + 2), SEEK_CUR) == 0) fputs("\n\n", file);
}

double FusePairDriver::memory_usage() const
{
  return (backend ? engine().host_bytes() : 0.0) +
      static_cast<double>(buffer.capacity() * sizeof(double));
}

const std::string &FusePairDriver::device() const
{
  return backend->device;
}

std::vector<std::string> FusePairDriver::summary() const
{
  std::vector<std::string> lines{
      fmt::format("pair: {} ran {} times in mixed and {} in double precision on {}",
                  style.formula(), evaluations[static_cast<int>(Precision::Mixed)],
                  evaluations[static_cast<int>(Precision::Double)], engine().describe())};
  if (listed && self_contained && comm->nprocs > 1)
    lines.push_back(fmt::format("halo: rank 0 sends {} bytes in {} messages a step",
                                3 * sizeof(double) * halo->sent.size(), halo->message_count()));
  if (session->settings.precision == "mixed" && !suits_mixed)
    lines.emplace_back(
        "held back: the range of lengths or energies is too wide for mixed precision");
  if (!backend->passed_over.empty())
    lines.push_back("held back: no GPU works (" + backend->passed_over + ")");
  return lines;
}
