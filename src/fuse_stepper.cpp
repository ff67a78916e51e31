#include "fuse_stepper.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "comm.h"
#include "dihedral.h"
#include "domain.h"
#include "fix.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_collectives.h"
#include "fuse_driver.h"
#include "fuse_family.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_lists.h"
#include "fuse_mesh.h"
#include "fuse_mirror.h"
#include "fuse_session.h"
#include "fuse_sweeps.h"
#include "improper.h"
#include "kspace.h"
#include "math_extra.h"
#include "modify.h"
#include "neighbor.h"
#include "output.h"
#include "pair.h"
#include "timer.h"
#include "update.h"
#include "verlet_fuse.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using namespace FixConst;

FuseStepper::FuseStepper(LAMMPS *lmp, VerletFuse &verlet, FuseSession &session,
                         std::unique_ptr<FuseMirror> &mirror) :
    Pointers(lmp), hooks(lmp, session), verlet(verlet), session(session), mirror(mirror),
    queue(hooks.queue), check(lmp, verlet, session)
{
}

// The driver that could take the atoms, with this run's terms, or null.
FuseDriver *FuseStepper::find_driver()
{
  std::vector<std::string> &obstacles = session.obstacles;
  obstacles = fuse_residency_obstacles(lmp);
  obstacles.insert(obstacles.end(), hooks.obstacles.begin(), hooks.obstacles.end());
  if (!obstacles.empty()) return nullptr;

  FuseDriver *found = FuseDriver::of_pair_style(lmp);
  // A run with `pre no` can follow a change of style, which stock code does not survive either.
  if (found && !found->is_fused()) obstacles.emplace_back("the pair style is not set up");
  if (!obstacles.empty()) return nullptr;
  if (!found && (!verlet.bare || update->setupflag)) {
    verlet.bare = session.bare_driver(lmp);
    verlet.bare->init_bare(nullptr);
  }
  if (!found) found = verlet.bare.get();

  const auto families = FuseFamily::all(lmp);
  if (!families.empty()) {
    topology = std::make_shared<FuseTopology>();
    topology->sources = hooks.terms;
    for (const auto &family : families)
      if (family->has_fused_style()) topology->sources.push_back(family);
    if (topology->sources.empty()) topology.reset();
  }
  found->lists().set_topology(topology);
  return found;
}

void FuseStepper::prepare()
{
  driver = find_driver();
  // No style will call this one, and the fixes' set-up can move atoms out of the box.
  if (driver && !driver->pair_style()) driver->follow_host(fuse::Precision::Double);
  hooks.stand_in_for_setup();
}

void FuseStepper::begin(bool after_setup)
{
  std::vector<std::string> &obstacles = session.obstacles;
  for (FuseDriver *each : session.drivers) each->end_setup();
  if (!after_setup) driver = find_driver();
  if (driver) {
    if (!after_setup) driver->follow_host(driver->step_precision());
    driver->lists().reload_terms();
    if (std::string why = driver->lists().obstacle(); !why.empty())
      obstacles.push_back(std::move(why));
  }
  fuse_enforce_strict(session, lmp);
  for (FuseDriver *each : session.drivers)
    if (after_setup) each->warm_up();

  thermo_needs = fuse_needs_of_thermo(lmp);
  if (!obstacles.empty()) hooks.leave_few_atoms_to_stock();
  session.remarks = hooks.remarks;
  session.mode = !obstacles.empty() ? "host" : hooks.has_synced ? "synced" : "resident";
  if (obstacles.empty()) return enter_engine();
  driver = nullptr;
  topology.reset();
  if (mirror) mirror->restore_ghosts();
  mirror.reset();
}

void FuseStepper::enter_engine()
{
  if (!mirror) mirror = std::make_unique<FuseMirror>(lmp, *driver, session.settings.poison == "on");
  mirror->load(queue.columns);
  // fix shake moves atoms in its set-up.
  if (!hooks.terms.empty()) driver->engine().upload(fuse::POSITION, fuse_flat(atom->x));
  driver->engine().take_wait_count();
  hooks.mirror = mirror.get();
  queue.planner.set_executor(*mirror);
  queue.planner.set_precision(driver->step_precision());
  driver_calls = driver->host_calls();

  mesh = FuseMesh::of(lmp);
  for (Pair *part : fuse_pair_parts(lmp))
    if (part != force->pair) all_styles.emplace_back(part);
  if (force->pair) all_styles.emplace_back(force->pair);
  if (mesh) all_styles.emplace_back(force->kspace);
  for (const auto &family : FuseFamily::all(lmp))
    for (const FuseStyle &style : family->styles()) all_styles.push_back(style);
  queue.add_constraints = [this](Fix *fix, const fuse::Vec3 &share) {
    FuseSweeps(lmp, *driver, queue.planner, verlet.eflag, verlet.vflag, {fix})
        .add_constraints(share);
  };
}

void FuseStepper::leave_engine(const std::string &why)
{
  session.obstacles.push_back(fmt::format("from step {}, {}", update->ntimestep, why));
  session.mode = "host";
  queue.planner.set_executor(queue.on_host);
  queue.add_constraints = nullptr;
  hooks.mirror = nullptr;
  mirror.reset();
  driver = nullptr;
  topology.reset();
  fuse_enforce_strict(session, lmp);
}

// Half the skin, less what the corners of a changing box have moved, by LAMMPS's rule.
double FuseStepper::trigger_sq() const
{
  double moved[2] = {0.0, 0.0};
  const auto distance = [](const double *a, const double *b) {
    return std::sqrt(MathExtra::distsq3(a, b));
  };
  if (neighbor->boxcheck && !domain->triclinic) {
    moved[0] = distance(domain->boxlo, neighbor->boxlo_hold);
    moved[1] = distance(domain->boxhi, neighbor->boxhi_hold);
  } else if (neighbor->boxcheck) {
    domain->box_corners();
    for (int n = 0; n < 8; n++) {
      const double corner = distance(domain->corners[n], neighbor->corners_hold[n]);
      double &record = moved[corner > moved[0] ? 0 : 1];
      record = std::max(record, corner);
    }
  }
  const double trigger = std::max(0.5 * (neighbor->skin - (moved[0] + moved[1])), 0.0);
  return trigger * trigger;
}

bool FuseStepper::needs_new_lists()
{
  if (!driver) {
    queue.planner.end_for_forces();
    return neighbor->decide();
  }
  // The step before may still owe a rebuild, which running this pass settles.
  const bool early = std::exchange(presumed, false);
  if (early) queue.planner.end_for_forces(trigger_sq());

  // LAMMPS keeps the schedule; only the test of displacements is the engine's.
  const int checks = std::exchange(neighbor->dist_check, 0), ago = neighbor->ago;
  const bool due = neighbor->decide(), forced = neighbor->ago == ago;
  neighbor->dist_check = checks;
  const bool tests = due && checks && !forced;
  if (!early) queue.planner.end_for_forces(tests ? trigger_sq() : -1.0);
  if (!tests) return due;

  const bool dangerous = neighbor->ago == std::max(neighbor->every, neighbor->delay);
  // A device would stand idle until the answer came back. Nothing in a quiet step in a fixed box
  // depends on the rebuild before the forces run, so they can be queued first.
  const bool ends_in_pairs = !mesh && hooks.terms.empty() && !driver->split().is_split() &&
      !driver->split().parts()[0].potential->name().empty();
  if (mirror->runs_ahead() && ends_in_pairs && comm->nprocs == 1 && !queue.observed &&
      !domain->box_change && !driver->is_overlapping()) {
    presumed = true;
    mirror->presume_lists([this, dangerous, step = update->ntimestep] {
      const FuseOverride back_then(update->ntimestep, step);
      neighbor->ndanger += dangerous;
      reneighbor();
    });
    return false;
  }
  const bool triggered = fuse_on_any_rank(driver->engine().triggered(), lmp);
  neighbor->ndanger += triggered && dangerous;
  return triggered;
}

void FuseStepper::reneighbor()
{
  // Sorting when stock would keeps dumps in stock's order. A GPU would wait too long for it.
  const bool sorts =
      atom->sortfreq > 0 && update->ntimestep >= atom->nextsort && driver && !mirror->runs_ahead();
  if (domain->deform_vremap) queue.forget_sums();
  if (driver) driver->lists().report_troubles(update->ntimestep);
  if (driver && !sorts && !hooks.needs_host_rebuild() && mirror->reneighbor())
    return timer->stamp(Timer::NEIGH);

  // Stock code migrates and drops atoms, flips and shrink-wraps the box, and reports bad numbers.
  queue.planner.end_for_host();
  queue.forget_sums();
  if (driver) {
    mirror->to_host(FuseMirror::ALL & ~fuse::USES_F);
    timer->stamp(Timer::MODIFY);
  }
  const bigint population = atom->natoms;
  reneighbor_on_host();
  if (!driver) return;
  mirror->note_rebuild();
  driver->follow_host(driver->step_precision());
  if (const std::string why = driver->lists().obstacle(); !why.empty()) {
    mirror->restore_ghosts();
    driver->lists().forget();
    return leave_engine(why);
  }
  mirror->load(queue.columns);
  // A new atom can be anywhere.
  if (atom->natoms > population) driver->check_overlaps();
  queue.planner.set_precision(driver->step_precision());
  timer->stamp(Timer::NEIGH);
}

void FuseStepper::reneighbor_on_host()
{
  if (modify->n_pre_exchange) {
    modify->pre_exchange();
    timer->stamp(Timer::MODIFY);
  }
  if (domain->triclinic) domain->x2lamda(atom->nlocal);
  domain->pbc();
  if (domain->box_change) {
    domain->reset_box();
    comm->setup();
    if (neighbor->style) neighbor->setup_bins();
  }
  comm->exchange();
  if (atom->sortfreq > 0 && update->ntimestep >= atom->nextsort) {
    const FuseOverride bins(atom->userbinsize, fuse_sort_bin_size(lmp));
    atom->sort();
  }
  // An engine has its own ghosts. The mirror makes LAMMPS's when stock code asks for them.
  if (!driver)
    comm->borders();
  else if (atom->map_style != Atom::MAP_NONE)
    atom->map_set();
  if (domain->triclinic) domain->lamda2x(atom->nlocal + atom->nghost);
  timer->stamp(Timer::COMM);
  if (driver)
    hooks.note_migration();
  else if (modify->n_pre_neighbor)
    modify->pre_neighbor();
  {
    const FuseOverride lists(neighbor->npair_perpetual, driver ? 0 : neighbor->npair_perpetual);
    neighbor->build(!driver);
  }
  timer->stamp(Timer::NEIGH);
  if (modify->n_post_neighbor) modify->post_neighbor();
}

void FuseStepper::forces_in_engine(int eflag, int vflag)
{
  if (domain->box_change) driver->lists().follow_box();
  constexpr int STEPS_PER_OVERLAP_CHECK = 16;
  if (driver->is_overlapping() && update->ntimestep % STEPS_PER_OVERLAP_CHECK == 0) {
    mirror->to_engine(fuse::USES_X);
    driver->check_overlaps();
    queue.planner.set_precision(driver->step_precision());
  }
  driver->count(driver->step_precision());
  // The arrays for per-atom tallies cover the ghosts, whose number must then stay as it is.
  if (fuse_tally_for(eflag, vflag) == fuse::Tally::PerAtom) mirror->restore_ghosts();
  FuseSweeps(lmp, *driver, queue.planner, eflag, vflag, eflag || vflag ? all_styles : FuseStyles())
      .add_forces(fuse_layers(lmp), mesh, true);
}

void FuseStepper::check_forces()
{
  queue.planner.end_for_host();
  if (!driver) return check.compare(nullptr);
  check.compare([this](int eflag, int vflag) {
    forces_in_engine(eflag, vflag);
    hooks.bring_atoms();
    mirror->restore_ghosts();
  });
}

void FuseStepper::forces_on_host()
{
  const int eflag = verlet.eflag, vflag = verlet.vflag;
  const auto add = [&](auto *style, Timer::ttype clock) {
    if (!style) return;
    style->compute(eflag, vflag);
    timer->stamp(clock);
  };
  queue.planner.end_for_host();
  queue.forget_sums();
  verlet.force_clear();
  timer->stamp();
  if (modify->n_pre_force) {
    modify->pre_force(vflag);
    timer->stamp(Timer::MODIFY);
  }
  {
    const FuseOverride own(session.in_own_evaluation, true);
    add(verlet.pair_compute_flag ? force->pair : nullptr, Timer::PAIR);
  }
  if (atom->molecular != Atom::ATOMIC) {
    add(force->bond, Timer::BOND);
    add(force->angle, Timer::BOND);
    add(force->dihedral, Timer::BOND);
    add(force->improper, Timer::BOND);
  }
  {
    const FuseOverride own(session.in_own_evaluation, true);
    add(verlet.kspace_compute_flag ? force->kspace : nullptr, Timer::KSPACE);
  }
  if (modify->n_pre_reverse) {
    modify->pre_reverse(eflag, vflag);
    timer->stamp(Timer::MODIFY);
  }
  if (force->newton) comm->reverse_comm();
  timer->stamp(Timer::COMM);
}

void FuseStepper::write_output()
{
  const bigint now = update->ntimestep;
  const bool only_thermo = now != output->next_dump_any && now != output->next_restart;
  hooks.read(only_thermo ? thermo_needs : FuseNeeds::Atoms, [&] {
    if (driver) driver->lists().report_troubles();
    timer->stamp(driver ? Timer::PAIR : Timer::MODIFY);
    output->write(now);
  });
  timer->stamp(Timer::OUTPUT);
}

void FuseStepper::step(bool is_last)
{
  const bigint now = ++update->ntimestep;
  verlet.ev_set(now);
  hooks.open_step(verlet.eflag, verlet.vflag, is_last || check.is_due());
  // A sweep runs when the next stage needs it, so in an engine all sweeps count as pair time.
  const Timer::ttype sweeps = driver ? Timer::PAIR : Timer::MODIFY;

  timer->stamp();
  hooks.call(INITIAL_INTEGRATE);
  hooks.call(POST_INTEGRATE);
  for (const FuseDriver *each : session.drivers)
    if (each->fluid_style()) each->fluid_style()->add_stages(queue);
  const bool rebuilds = needs_new_lists();
  timer->stamp(sweeps);
  if (rebuilds) {
    reneighbor();
  } else if (!driver) {
    comm->forward_comm();
    timer->stamp(Timer::COMM);
  }

  if (check.is_due()) check_forces();
  driver ? forces_in_engine(verlet.eflag, verlet.vflag) : forces_on_host();
  hooks.call(POST_FORCE);
  hooks.call(FINAL_INTEGRATE);
  hooks.call(END_OF_STEP);
  timer->stamp(sweeps);
  if (driver && !mirror->runs_ahead()) driver->lists().report_troubles();
  if (now == output->next) write_output();

  // A compute that calls the pair style has used the engine for trial positions.
  if (driver && driver->host_calls() != driver_calls) {
    hooks.bring_atoms();
    hooks.hand_back();
    driver_calls = driver->host_calls();
    driver->follow_host(driver->step_precision());
    mirror->load(queue.columns);
  }
}

void FuseStepper::report(int nsteps)
{
  session.checked = check.describe();
  if (driver)
    session.remarks.push_back(fmt::format("copies: atoms went to LAMMPS's arrays on {} of {} steps",
                                          mirror->take_copy_count(), nsteps));
  if (driver && mirror->runs_ahead())
    session.remarks.push_back(fmt::format("waits: the device stood idle for the host {} times",
                                          driver->engine().take_wait_count()));
  for (const std::string &line : queue.describe_passes()) session.remarks.push_back(line);
}

void FuseStepper::run(int nsteps)
{
  int done = 0;
  try {
    while (done < nsteps && !timer->check_timeout(done)) step(++done == nsteps);
    if (done < nsteps) update->nsteps = done;
    queue.planner.end_for_host();
    if (driver) driver->lists().report_troubles();
  } catch (const LAMMPSException &failure) {
    // The other ranks know nothing of it, and would not answer a halo exchange.
    if (comm->nprocs > 1 && dynamic_cast<const LAMMPSAbortException *>(&failure)) throw;
    // The caller may go on after an error, and reads LAMMPS's arrays.
    queue.planner.abandon();
    if (driver) mirror->to_host(FuseMirror::ALL);
    throw;
  }
  if (driver) mirror->to_host(FuseMirror::ALL);
  if (done > 0) hooks.hand_back();
  report(done);
}
