#include "verlet_fuse.h"

#include "atom.h"
#include "compute_kinetic_fuse.h"
#include "fuse_audit.h"
#include "fuse_host_data.h"
#include "fuse_mirror.h"
#include "fuse_session.h"
#include "fuse_stepper.h"
#include "neighbor.h"

using namespace LAMMPS_NS;

VerletFuse::VerletFuse(LAMMPS *lmp, int narg, char **arg) : Verlet(lmp, narg, arg) {}

VerletFuse::~VerletFuse() = default;

void VerletFuse::init()
{
  session = FuseSession::activate(lmp);
  session->check_period = session->settings.check;
  fuse_upgrade_computes(lmp);
  Verlet::init();
  forget_run();
}

void VerletFuse::forget_run()
{
  prepared.reset();
  mirror.reset();
}

void VerletFuse::setup(int flag)
{
  forget_run();
  fuse_guarded(error, [&] {
    auto stepper = std::make_unique<FuseStepper>(lmp, *this, *session, mirror);
    {
      const FuseOverride running(setting_up, stepper.get());
      const FuseOverride bins(atom->userbinsize, fuse_sort_bin_size(lmp));
      Verlet::setup(flag);
    }
    stepper->begin(true);
    prepared = std::move(stepper);
  });
}

// The last call that set-up makes to a run style before it sets the fixes up.
void VerletFuse::force_clear()
{
  Verlet::force_clear();
  if (setting_up) std::exchange(setting_up, nullptr)->prepare();
}

void VerletFuse::setup_minimal(int flag)
{
  forget_run();
  Verlet::setup_minimal(flag);
}

void VerletFuse::run(int nsteps)
{
  // `run pre no` right after this style took the place of plain verlet.
  if (!session) {
    session = FuseSession::activate(lmp);
    Verlet::init();
  }
  fuse_guarded(error, [&] {
    std::unique_ptr<FuseStepper> stepper = std::move(prepared);
    if (!stepper) {
      stepper = std::make_unique<FuseStepper>(lmp, *this, *session, mirror);
      stepper->begin(false);
    }
    const FuseOverride lists(neighbor->npair_perpetual, fuse_lists_in_use(*session, lmp));
    stepper->run(nsteps);
  });
}

void VerletFuse::cleanup()
{
  if (mirror)
    fuse_guarded(error, [this] {
      const FuseOverride lists(neighbor->npair_perpetual, fuse_lists_in_use(*session, lmp));
      mirror->restore_ghosts();
    });
  forget_run();
  Verlet::cleanup();
}
