#include "fuse_driver.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_collectives.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_interaction.h"
#include "fuse_lists.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "fuse_stored_name.h"
#include "fuse_sweeps.h"
#include "fuse_tuner.h"
#include "fuse_views.h"
#include "gpu/fuse_devices.h"
#include "neigh_request.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using fuse::Precision;

FuseDriver::FuseDriver(LAMMPS *lmp, Pair *pair, FusePair *style) :
    Pointers(lmp), pair(pair), style(style), session(FuseSession::activate(lmp)),
    tuner(std::make_unique<FuseTuner>(lmp))
{
  session->drivers.push_back(this);
  // A hybrid style reads this ahead of init_style().
  if (pair) stock_tallies_virial = std::exchange(pair->no_virial_fdotr_compute, 1);
}

FuseDriver::~FuseDriver()
{
  auto &drivers = session->drivers;
  drivers.erase(std::find(drivers.begin(), drivers.end(), this));
}

FuseDriver *FuseDriver::of_pair_style(LAMMPS *lmp)
{
  const std::vector<Pair *> parts = fuse_pair_parts(lmp);
  if (parts.empty() || !fuse_stock_parts(lmp).empty() || !fuse_hybrid_obstacle(lmp).empty())
    return nullptr;
  return &dynamic_cast<FusePair &>(*parts[0]).driver();
}

bool FuseDriver::computes() const
{
  return on_views || (fused && !starts_as_stock && !session->runs_stock_code);
}

std::string FuseDriver::obstacle() const
{
  const std::string general = fuse_pair_obstacle(lmp);
  return general.empty() ? style->obstacle() : general;
}

FuseLayer FuseDriver::layer() const
{
  const auto index = std::find(leader->led.begin(), leader->led.end(), this) - leader->led.begin();
  return {static_cast<int>(index), pair, nullptr,    1.0, weighs ? force->special_lj : nullptr,
          force->special_coul,     self, fluid.get()};
}

// A hybrid style initializes its parts in order.
bool FuseDriver::join_earlier_part()
{
  for (Pair *part : fuse_pair_parts(lmp)) {
    auto *ours = dynamic_cast<FusePair *>(part);
    if (part == pair || pair->tip4pflag) break;
    if (!ours || !ours->driver().fused || part->tip4pflag) continue;
    leader = &ours->driver();
    leader->led.push_back(this);
    arranged.reset();
    backend.reset();
    backend_key.clear();
    return true;
  }
  return false;
}

void FuseDriver::open_engine()
{
  const std::string key = fmt::format("{} {}", session->settings.engine_key(), comm->nthreads);
  if (key != backend_key) {
    fused = false;
    backend_key.clear();
    arranged.reset();
    backend = std::make_unique<FuseEngine>(
        fuse_open_engine(session->settings, session->rank_on_node, lmp));
    arranged = std::make_unique<FuseLists>(lmp, *backend->engine);
    backend_key = key;
  }
  fused = coefficients_changed = is_new_run = true;
  arranged->forget();
}

// Ghosts get no forces from an engine, so its virial cannot come from a sum of x times f. A stock
// part of a hybrid style keeps that sum, since its own tally need not give the same.
void FuseDriver::declare_virial()
{
  pair->no_virial_fdotr_compute = computes() || stock_tallies_virial;
  if (fuse_pair_parts(lmp).front() == force->pair) return;
  const bool all_tally = lmp->kokkos || (computes() && fuse_stock_parts(lmp).empty());
  force->pair->no_virial_fdotr_compute = all_tally || !stock_sums_x_times_f(lmp);
}

// Makes up for what the hybrid style's sum of x times f is about to make of the fetched forces.
void FuseDriver::mend_hybrids_virial(const FuseDriver &part)
{
  const double scale = fuse_scale_of(part.pair, lmp);
  for (int n = 0; n < 6; n++) {
    double counted = 0.0;
    for (std::size_t i = 0; i < buffer.size() / 3; i++)
      counted += atom->x[i][FUSE_VIRIAL_A(n)] * buffer[3 * i + FUSE_VIRIAL_B(n)];
    force->pair->virial[n] += scale * (part.pair->virial[n] - counted);
  }
}

bool FuseDriver::stock_sums_x_times_f(LAMMPS *lmp)
{
  const std::vector<Pair *> parts = fuse_pair_parts(lmp);
  return lmp->force->newton_pair && std::none_of(parts.begin(), parts.end(), [](Pair *part) {
           auto *ours = dynamic_cast<FusePair *>(part);
           return ours ? ours->driver().stock_tallies_virial : part->no_virial_fdotr_compute != 0;
         });
}

void FuseDriver::end_setup()
{
  // Most runs do not fetch again.
  buffer = std::vector<double>();
  if (!std::exchange(starts_as_stock, false)) return;
  declare_virial();
  if (leader == this) follow_host(Precision::Double);
}

void FuseDriver::init_style(const std::function<void()> &stock_init_style)
{
  const int earlier_requests = neighbor->nrequest;
  stock_init_style();
  leader = this;
  led = {this};
  fused = obstacle().empty();
  on_views.reset();
  fluid = fused ? style->make_fluid() : nullptr;
  started_as_stock = starts_as_stock = fused && fuse_ghosts_start_stale(lmp);
  declare_virial();
  if (!fused) return;
  serves.assign(static_cast<std::size_t>(atom->ntypes) * atom->ntypes, false);
  initializing = true;
  if (!fluid) on_views = FuseViewPair::take_over(lmp, *pair);
  fused = !on_views;
  if (on_views) return;

  // LAMMPS would spend longer on its list than we do on the whole step.
  const bool keeps_list = starts_as_stock || session->settings.check;
  while (neighbor->nrequest > earlier_requests && !keeps_list) {
    NeighRequest *&request = neighbor->requests[--neighbor->nrequest];
    delete request;
    request = nullptr;
  }
  if (!keeps_list) pair->list = nullptr;
  // After `pair_coeff I J none`, the stock code would read a cutoff that nothing sets.
  for (int i = 1; i <= atom->ntypes && keeps_list; i++)
    std::fill_n(pair->cutsq[i] + 1, atom->ntypes, 0.0);

  if (!join_earlier_part()) open_engine();
}

void FuseDriver::init_bare(const FuseWater *water)
{
  open_engine();
  sites = water ? std::make_unique<FuseWater>(*water) : nullptr;
}

void FuseDriver::note_coefficients(int i, int j)
{
  if (initializing) serves[static_cast<std::size_t>(i - 1) * atom->ntypes + j - 1] = true;
  leader->coefficients_changed = true;
}

fuse::Engine &FuseDriver::engine() const
{
  return *backend->engine;
}

const fuse::Split &FuseDriver::split() const
{
  return arranged->split();
}

const FuseTermSets &FuseDriver::terms() const
{
  return arranged->terms();
}

fuse::Potential FuseDriver::own_potential()
{
  const std::size_t ntypes = atom->ntypes;
  constexpr double TYPICAL_TEMPERATURE = 100.0;
  fuse::Potential own(atom->ntypes, neighbor->skin, force->boltz * TYPICAL_TEMPERATURE);
  std::vector<bool> listed = serves, takes_part(ntypes);
  for (int n = 0; n < neighbor->nex_type && pair; n++) {
    const auto [i, j] = std::minmax(neighbor->ex1_type[n], neighbor->ex2_type[n]);
    listed[(i - 1) * ntypes + j - 1] = false;
  }
  for (std::size_t n = 0; n < serves.size(); n++)
    if (serves[n]) takes_part[n / ntypes] = takes_part[n % ntypes] = true;

  FuseInteraction both{force->qqrd2e * std::pow(fuse_charge_unit(lmp), 2)};
  if (fluid) {
    both.fluid = {fluid->loops, std::vector<fuse::Coefficient>(ntypes * fuse::TYPE_VALUES),
                  domain->dimension};
    if (fluid->reads()) both.fluid.mass = fuse_largest_mass(lmp);
  }
  // Hydrogens have cores far smaller than they ever come to other atoms.
  const double least_size =
      atom->q_flag && std::string(update->unit_style) != "lj" ? force->angstrom : 0.0;
  for (int i = 0; i < atom->ntypes && pair; i++)
    for (int j = i; j < atom->ntypes; j++) {
      // A many-body style has terms of single atoms.
      if (!serves[i * ntypes + j] && !(i == j && takes_part[i] && pair->manybody_flag)) continue;
      style->describe(i + 1, j + 1, both);
      const double cutsq = listed[i * ntypes + j] ? pair->cutsq[i + 1][j + 1] : 0.0;
      if (both.vdw.size > 0.0) both.vdw.size = std::max(both.vdw.size, least_size);
      for (fuse::PairEntry *side : {&both.vdw, &both.coulomb})
        side->cutsq = std::min(side->cutsq, cutsq);
      own.set(fuse::VDW, i, j, both.vdw);
      own.set(fuse::COULOMB, i, j, both.coulomb);
      own.list_within(i, j, cutsq);
    }
  own.set_curves(std::move(both.curves));
  if (both.triplets) own.set_triplets(std::move(*both.triplets));
  if (fluid) own.set_fluid(std::move(both.fluid));
  self = force->qqrd2e * both.self_energy;
  weighs = both.weighs_special_bonds;
  if (pair) sites = both.water ? std::make_unique<FuseWater>(*both.water) : nullptr;
  return own;
}

void FuseDriver::load_potential()
{
  for (FuseDriver *part : led) part->initializing = false;
  if (!std::exchange(coefficients_changed, false)) return;
  potential = std::make_unique<fuse::Potential>(own_potential());
  for (std::size_t n = 1; n < led.size(); n++) potential->add_layer(led[n]->own_potential());

  // Even a site at no distance is a site.
  if (std::exchange(is_new_run, false))
    tuner->start(*potential, sites ? std::max(sites->distance, 1e-300) : 0.0, session->settings,
                 engine());
  arranged->set_potential(*potential, tuner->rule, sites.get());
}

void FuseDriver::follow_host(Precision wanted)
{
  used = true;
  load_potential();
  arranged->follow_host(wanted);
}

bool FuseDriver::steps_are_mixed() const
{
  return !on_views && session->settings.precision == "mixed" && arranged->suits_mixed();
}

Precision FuseDriver::step_precision() const
{
  return steps_are_mixed() && !overlapping ? Precision::Mixed : Precision::Double;
}

const std::vector<double> &FuseDriver::fetch(fuse::Field field)
{
  buffer.resize(static_cast<std::size_t>(atom->nlocal) * field.count);
  engine().download(field, buffer.data());
  return buffer;
}

void FuseDriver::evaluate(Precision precision, int eflag, int vflag, FuseMesh *mesh,
                          const FuseDriver *part, bool fetches)
{
  fuse::Planner planner(engine(), true);
  planner.set_precision(precision);
  std::vector<FuseLayer> layers;
  FuseStyles styles = mesh ? FuseStyles{force->kspace} : FuseStyles();
  for (const FuseDriver *each : led) {
    // A fluid's forces are soft, and running it would change its fields.
    if (mesh || !pair || (part ? each != part : each->fluid != nullptr)) continue;
    if (each->fluid) fuse_upload_fluid(*each->fluid, lmp, engine());
    layers.push_back(each->layer());
    styles.emplace_back(each->pair);
  }
  FuseSweeps(lmp, *this, planner, eflag, vflag, styles).add_forces(layers, mesh, false);
  planner.end_for_host();
  if (fetches) fetch(fuse::FORCE);
}

bool FuseDriver::fetched_forces_are_extreme() const
{
  // Lennard-Jones atoms feel this at a third of their diameter; float overflows at a hundredth.
  const fuse::Scales scales = potential->scales(Precision::Mixed);
  const double limit = 1e6 * scales.energy / scales.length;
  const auto is_moderate = [=](double f) { return std::abs(f) < limit; };
  return fuse_on_any_rank(!std::all_of(buffer.begin(), buffer.end(), is_moderate), lmp);
}

void FuseDriver::check_overlaps()
{
  evaluate(Precision::Double, 0, 0, nullptr, nullptr, true);
  overlapping = fetched_forces_are_extreme();
}

// The pairs of a step, with the pass of fix nve on a group that has no atoms.
void FuseDriver::rehearse_step()
{
  fuse::Planner planner(engine(), true);
  planner.set_precision(step_precision());
  std::vector<FuseLayer> layers(led.size());
  std::transform(led.begin(), led.end(), layers.begin(), std::mem_fn(&FuseDriver::layer));
  FuseSweeps(lmp, *this, planner, 0, 0, {}).add_forces(layers, nullptr, false);
  if (!arranged->obstacle().empty()) return planner.end_for_host();
  for (const auto kind : {fuse::StageKind::kick, fuse::StageKind::kick, fuse::StageKind::drift})
    planner.add({kind, 0, {0.0}}, "");
  planner.end_for_forces(HUGE_VAL);
}

void FuseDriver::warm_up()
{
  if (!is_at_work() || !arranged->exist() || update->nsteps <= 0) return;
  bool has_rows = false;
  tuner->tune(
      [&] {
        arranged->set_potential(*potential, tuner->rule, sites.get());
        arranged->relist(step_precision());
        has_rows = false;
      },
      [&] {
        if (!std::exchange(has_rows, true)) {
          engine().take_charge(fuse_fields(lmp).count(), -1);
          for (const FuseDriver *each : led)
            if (each->fluid) fuse_upload_fluid(*each->fluid, lmp, engine());
        }
        rehearse_step();
      });
  engine().warm_up(step_precision());
}

void FuseDriver::count(Precision precision)
{
  evaluations[static_cast<int>(precision)]++;
}

void FuseDriver::count_kernel(const char *name)
{
  session->kernels[name]++;
}

void FuseDriver::reset_counts()
{
  evaluations[0] = evaluations[1] = 0;
  used = false;
}

void FuseDriver::compute(int eflag, int vflag, FuseMesh *mesh)
{
  if (!on_views) return leader->compute(eflag, vflag, mesh, *this);
  initializing = false;
  if (std::exchange(coefficients_changed, false)) {
    const fuse::Potential own = own_potential();
    on_views->load(own, self, weighs);
  }
  on_views->compute(eflag, vflag);
  count(Precision::Double);
}

void FuseDriver::compute(int eflag, int vflag, FuseMesh *mesh, const FuseDriver &part)
{
  calls++;
  const auto is_on = [](const FuseDriver *each) { return !each->pair || each->pair->compute_flag; };
  const auto first = std::find_if(led.begin(), led.end(), is_on);
  const bool is_first = first == led.end() || *first == &part;
  const bool hybrid_sums =
      !mesh && part.pair != force->pair && force->pair && force->pair->vflag_fdotr;
  if (hybrid_sums) vflag |= VIRIAL_PAIR;
  fuse_guarded(error, [&] {
    const bool mixed = session->in_own_evaluation && session->settings.precision == "mixed";
    follow_host(mixed ? Precision::Mixed : Precision::Double);
    Precision precision = mixed && arranged->suits_mixed() ? Precision::Mixed : Precision::Double;
    const FuseStyle self_style = mesh ? FuseStyle(force->kspace) : FuseStyle(part.pair);
    if (!eflag && !vflag) fuse_start_tallies(self_style, 0, 0);
    const FuseFluid *const flows = mesh ? nullptr : part.fluid.get();
    const auto fetch_fields = [&](unsigned set) {
      fuse_download_fields(fuse_fields(lmp), set, atom->nlocal, engine());
    };
    if (flows)
      flows->before_host([&] {
        evaluate(Precision::Double, 0, 0, nullptr, &part, false);
        fetch_fields(fuse::WITH_DENSITY);
      });
    evaluate(precision, eflag, vflag, mesh, &part, true);

    // In host mode a fix can put an atom anywhere, with forces past the range of float.
    if (precision == Precision::Mixed && !mesh) {
      const FuseTallies sums(self_style);
      const bool finite = fuse_all_finite(buffer.data(), buffer.size()) &&
          (!sums.energy || std::isfinite(*sums.energy)) &&
          (!sums.virial || fuse_all_finite(sums.virial, 6));
      // Only these make ranks wait for each other within an evaluation.
      if (sites || potential->is_many_body() ? fuse_on_any_rank(!finite, lmp) : !finite)
        evaluate(precision = Precision::Double, eflag, vflag, mesh, &part, true);
    }
    if (update->setupflag && !mesh)
      overlapping = (!flows && fetched_forces_are_extreme()) || (overlapping && !is_first);
    if (flows) {
      fetch_fields(flows->writes());
      flows->after_host();
    }
    double *const f = fuse_flat(atom->f);
    for (std::size_t n = 0; n < buffer.size(); n++) f[n] += buffer[n];
    if (hybrid_sums) mend_hybrids_virial(part);
    if (!mesh && is_first) count(precision);
    arranged->report_troubles();
  });
}

void FuseDriver::store_stock_name_in_restart(FILE *file) const
{
  const std::string name = force->pair_match_ptr(pair);
  fuse_store_stock_name_in_restart(
      force->pair == pair ? utils::strip_style_suffix(name, lmp) : name, file);
}

void FuseDriver::store_stock_name_in_data(FILE *file) const
{
  if (force->pair == pair) fuse_store_stock_name_in_data(lmp, file);
}

double FuseDriver::memory_usage() const
{
  return (backend ? engine().host_bytes() : 0.0) +
      static_cast<double>(buffer.capacity() * sizeof(double));
}

const std::string &FuseDriver::device() const
{
  static const std::string VIEWS = "kokkos";
  return on_views ? VIEWS : backend->device;
}

std::vector<std::string> FuseDriver::summary() const
{
  if (on_views) return {on_views->summary(evaluations[static_cast<int>(Precision::Double)])};
  const std::string name = potential && !potential->name().empty() ? potential->name() : "none";
  std::vector<std::string> lines{
      fmt::format("pair: {} ran {} times in mixed and {} in double precision on {}", name,
                  evaluations[static_cast<int>(Precision::Mixed)],
                  evaluations[static_cast<int>(Precision::Double)], engine().describe())};
  for (const std::string &line : tuner->describe()) lines.push_back(line);
  if (const std::string line = arranged->describe_halo(); !line.empty()) lines.push_back(line);
  for (const FuseDriver *each : led)
    if (each->fluid && each->fluid->is(fuse::FLUID_NOISY))
      lines.emplace_back(
          "noise: the pairs have stock's distribution, but not stock's random numbers");
  if (started_as_stock)
    lines.emplace_back(
        "set-up: stock code made the first forces, since its ghosts start with older velocities");
  if (session->settings.precision == "mixed" && !arranged->suits_mixed())
    lines.emplace_back(
        "held back: the range of lengths or energies is too wide for mixed precision");
  if (!backend->passed_over.empty())
    lines.push_back("held back: no GPU works (" + backend->passed_over + ")");
  return lines;
}
