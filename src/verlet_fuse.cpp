#include "verlet_fuse.h"

#include "fuse_audit.h"
#include "fuse_host_data.h"
#include "fuse_pair_driver.h"
#include "fuse_resident_run.h"
#include "fuse_session.h"

using namespace LAMMPS_NS;

VerletFuse::VerletFuse(LAMMPS *lmp, int narg, char **arg) : Verlet(lmp, narg, arg) {}

VerletFuse::~VerletFuse() = default;

void VerletFuse::init()
{
  Verlet::init();
  resident.reset();
  session = FuseSession::activate(lmp);
}

void VerletFuse::choose_mode()
{
  resident.reset();
  session->obstacles = fuse_residency_obstacles(lmp);
  session->passes.clear();
  // Set-up has left the engine with lists and positions. With `pre no` they are those of the run
  // before, and the caller may have moved atoms since.
  if (session->obstacles.empty()) {
    FusePairDriver &driver = *session->drivers.front();
    if (!just_set_up) driver.follow_host(driver.step_precision());
    if (!driver.is_self_contained())
      session->obstacles.emplace_back("the box is thinner than cutoff plus skin, or very tilted");
  }
  fuse_enforce_strict(*session, lmp);
  session->mode = session->obstacles.empty() ? "resident" : "host";

  if (session->obstacles.empty()) {
    resident =
        std::make_unique<FuseResidentRun>(lmp, *session->drivers.front(), [this](bigint step) {
          ev_set(step);
          return std::pair(eflag, vflag);
        });
    session->passes = resident->describe_passes();
  } else if (just_set_up) {
    for (FusePairDriver *driver : session->drivers) driver->warm_up();
  }
}

void VerletFuse::setup(int flag)
{
  Verlet::setup(flag);
  just_set_up = true;
  fuse_guarded(error, [this] { choose_mode(); });
}

void VerletFuse::setup_minimal(int flag)
{
  just_set_up = false;
  resident.reset();
  Verlet::setup_minimal(flag);
}

void VerletFuse::run(int nsteps)
{
  // `run pre no` right after this style took the place of plain verlet.
  if (!session) init();
  fuse_guarded(error, [&] {
    if (!just_set_up) choose_mode();
    just_set_up = false;
    if (resident) return resident->run(nsteps);

    // However the steps end, later calls of the pair style are not a time step's own.
    const std::unique_ptr<VerletFuse, void (*)(VerletFuse *)> reset(this, [](VerletFuse *self) {
      self->stepping_on_host = false;
      self->session->own_evaluation = 0;
    });
    stepping_on_host = true;
    Verlet::run(nsteps);
  });
}

// Stock Verlet calls this just before the step's forces.
void VerletFuse::force_clear()
{
  Verlet::force_clear();
  if (stepping_on_host) session->own_evaluation = ++evaluations;
}

void VerletFuse::cleanup()
{
  if (resident) fuse_guarded(error, [this] { resident->restore_ghosts(); });
  resident.reset();
  Verlet::cleanup();
}
