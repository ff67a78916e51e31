#include "fuse_resident_run.h"

#include "atom.h"
#include "atom_vec.h"
#include "comm.h"
#include "domain.h"
#include "fix.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_host_data.h"
#include "fuse_pair_driver.h"
#include "modify.h"
#include "neighbor.h"
#include "output.h"
#include "timer.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;
using fuse::Field;

FuseResidentRun::FuseResidentRun(LAMMPS *lmp, FusePairDriver &driver, FlagsOfStep flags_of_step) :
    Pointers(lmp), driver(driver), engine(driver.engine()), flags_of_step(std::move(flags_of_step)),
    plain_thermo(fuse_thermo_is_plain(lmp))
{
  for (const Fix *fix : modify->get_fix_list()) {
    if (!fuse_is_nve(fix)) continue;
    const fuse::Stage kick{fuse::StageKind::kick, fix->groupbit, {0.5 * update->dt * force->ftm2v}};
    opening.stages.push_back(kick);
    opening.stages.push_back({fuse::StageKind::drift, fix->groupbit, {update->dt}});
    closing.stages.push_back(kick);
  }
  if (neighbor->dist_check && opening.moves())
    opening.trigger_sq = 0.25 * neighbor->skin * neighbor->skin;
  merged = opening;
  merged.stages.insert(merged.stages.begin(), closing.stages.begin(), closing.stages.end());

  upload();
  if (update->nsteps == 0) return;
  fuse::Evaluation quiet = driver.evaluation(driver.step_precision(), 0, 0);
  fuse::Evaluation reported = driver.evaluation(driver.step_precision(), ENERGY_GLOBAL, 0);
  quiet.tail = &merged;
  reported.tail = &closing;
  engine.warm_up({quiet, reported}, {&opening});
  // Tuning has overwritten the forces.
  engine.upload(Field::Force, fuse_flat(atom->f));
}

std::vector<std::string> FuseResidentRun::describe_passes() const
{
  std::string names;
  for (const fuse::Stage &stage : merged.stages)
    names += std::string(" ") + fuse::stage_info(stage.kind).name;
  return {"forces" + names};
}

void FuseResidentRun::upload()
{
  std::vector<double> inverse_mass(atom->nlocal);
  for (int i = 0; i < atom->nlocal; i++)
    inverse_mass[i] = 1.0 / (atom->rmass ? atom->rmass[i] : atom->mass[atom->type[i]]);
  engine.upload(Field::Velocity, fuse_flat(atom->v));
  engine.upload(Field::Force, fuse_flat(atom->f));
  engine.upload(Field::InverseMass, inverse_mass.data());
  engine.upload(fuse::Label::Mask, atom->mask);
}

void FuseResidentRun::download()
{
  if (host_is_current) return;
  engine.download(Field::Position, fuse_flat(atom->x));
  engine.download(Field::Velocity, fuse_flat(atom->v));
  engine.download(Field::Force, fuse_flat(atom->f));
  const std::vector<fuse::int64> crossings = engine.take_crossings();
  for (std::size_t i = 0; i < crossings.size(); i++) {
    if (!crossings[i]) continue;
    const std::array<int, 3> counts = fuse::unpack_crossings(crossings[i]);
    imageint image = 0;
    for (int k = 0; k < 3; k++)
      image |= (((atom->image[i] >> (k * IMGBITS)) + counts[k]) & IMGMASK) << (k * IMGBITS);
    atom->image[i] = image;
  }
  host_is_current = true;
}

// Atoms are in fractional coordinates on entry if the box is tilted.
void FuseResidentRun::replace_ghosts()
{
  comm->borders();
  if (domain->triclinic) domain->lamda2x(atom->nlocal + atom->nghost);
  neighbor->build(1);
  ghosts_match_lists = true;
}

void FuseResidentRun::restore_ghosts()
{
  if (ghosts_are_current) return;
  download();
  // Stock code expects ghosts and bins from the positions at the latest rebuild.
  if (!ghosts_match_lists) {
    const auto counters = std::tuple(neighbor->ago, neighbor->ncalls, neighbor->lastcall);
    engine.download(Field::ListPosition, fuse_flat(atom->x));
    if (atom->map_style != Atom::MAP_NONE) atom->map_clear();
    atom->nghost = 0;
    atom->avec->clear_bonus();
    if (domain->triclinic) domain->x2lamda(atom->nlocal);
    replace_ghosts();
    std::tie(neighbor->ago, neighbor->ncalls, neighbor->lastcall) = counters;
    engine.download(Field::Position, fuse_flat(atom->x));
    driver.adopt_neighboring();
  }
  comm->forward_comm();
  ghosts_are_current = true;
}

// LAMMPS keeps the schedule; only the test of displacements is the engine's.
bool FuseResidentRun::needs_new_lists()
{
  const int checks = std::exchange(neighbor->dist_check, 0), ago = neighbor->ago;
  const bool due = neighbor->decide();
  neighbor->dist_check = checks;
  const bool forced = neighbor->ago == ago;
  if (!due || forced || !checks) return due;
  if (!opening.watches() || !engine.triggered()) return false;
  if (neighbor->ago == std::max(neighbor->every, neighbor->delay)) neighbor->ndanger++;
  return true;
}

void FuseResidentRun::reneighbor()
{
  // Sorting when stock would keeps dumps in stock's order. A GPU would wait too long for it.
  const bool sorts =
      atom->sortfreq > 0 && update->ntimestep >= atom->nextsort && driver.device() == "cpu";
  if (sorts || domain->box_change || !engine.rearrange(driver.step_precision()))
    return reneighbor_on_host();
  neighbor->ago = 0;
  neighbor->ncalls++;
  neighbor->lastcall = update->ntimestep;
  driver.adopt_neighboring();
  ghosts_match_lists = false;
}

// Stock code shrink-wraps the box, drops lost atoms and reports those that are not numbers.
void FuseResidentRun::reneighbor_on_host()
{
  download();
  if (domain->triclinic) domain->x2lamda(atom->nlocal);
  domain->pbc();
  if (domain->box_change) {
    domain->reset_box();
    comm->setup();
    if (neighbor->style) neighbor->setup_bins();
  }
  comm->exchange();
  if (atom->sortfreq > 0 && update->ntimestep >= atom->nextsort) atom->sort();
  replace_ghosts();
  driver.follow_host(driver.step_precision());
  if (!driver.is_self_contained())
    error->one(FLERR, "FUSE: atoms are outside the box after reneighboring");
  upload();
  host_is_current = false;
}

void FuseResidentRun::write_output(int eflag, int vflag, const fuse::Totals &totals)
{
  const bigint now = update->ntimestep;
  const bool reads_atoms =
      !plain_thermo || now == output->next_dump_any || now == output->next_restart;
  if (reads_atoms)
    restore_ghosts();
  else if (now == update->laststep)
    download();
  else
    engine.download(Field::Velocity, fuse_flat(atom->v));
  driver.publish(eflag, vflag, totals.data());
  const bigint calls = driver.host_calls();
  output->write(now);
  // A compute that calls the pair style has used the engine for trial positions.
  if (driver.host_calls() != calls) {
    driver.follow_host(driver.step_precision());
    upload();
  }
}

void FuseResidentRun::step(bool is_last)
{
  const bigint now = ++update->ntimestep;
  const auto [eflag, vflag] = flags_of_step(now);
  host_is_current = ghosts_are_current = false;
  timer->stamp();
  if (!opened) {
    engine.advance(opening, driver.step_precision());
    timer->stamp(Timer::MODIFY);
  }
  if (needs_new_lists()) {
    reneighbor();
    timer->stamp(Timer::NEIGH);
  }

  const bool writes = now == output->next;
  opened = !writes && !is_last;
  fuse::Evaluation evaluation = driver.evaluation(driver.step_precision(), eflag, vflag);
  evaluation.tail = opened ? &merged : &closing;
  const fuse::Totals totals = engine.evaluate(evaluation);
  driver.count(evaluation);
  timer->stamp(Timer::PAIR);

  if (writes) {
    write_output(eflag, vflag, totals);
    timer->stamp(Timer::OUTPUT);
  } else if (eflag || vflag) {
    if (evaluation.tally == fuse::Tally::PerAtom && !opened) restore_ghosts();
    driver.publish(eflag, vflag, totals.data());
  }
}

void FuseResidentRun::run(int nsteps)
{
  try {
    // A step can only be merged with the next if there will be one, so the clock is read early.
    bool timed_out = nsteps > 0 && timer->check_timeout(0);
    int done = 0;
    while (done < nsteps && !timed_out) {
      timed_out = ++done < nsteps && timer->check_timeout(done);
      step(timed_out || done == nsteps);
      timed_out |= !opened && done < nsteps && timer->is_timeout();
    }
    if (timed_out) update->nsteps = done;
  } catch (const LAMMPSException &) {
    // The caller may go on after an error, and reads LAMMPS's arrays.
    download();
    throw;
  }
  download();
}
