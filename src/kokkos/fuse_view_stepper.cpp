#include "kokkos/fuse_view_stepper.h"

#include "atom_masks.h"
#include "fix.h"
#include "fuse_audit.h"
#include "fuse_hooks.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "integrate.h"
#include "kokkos/fuse_detour.h"
#include "kokkos/fuse_view_executor.h"
#include "modify.h"
#include "output.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;
using namespace FixConst;

FuseViewStepper::FuseViewStepper(LAMMPS *lmp) :
    Pointers(lmp), session(FuseSession::of(lmp)), hooks(std::make_unique<FuseHooks>(lmp, *session))
{
  // Such a fix could change what columns are made from, with no rebuild to show for it.
  const bool unsettled =
      std::any_of(hooks->actors.begin(), hooks->actors.end(), [](const FuseHooks::Actor &actor) {
        return actor.role == FuseHooks::Role::Stock && actor.hooks &&
            actor.fix->datamask_modify & (TAG_MASK | TYPE_MASK | RMASS_MASK);
      });
  executor = FuseViewExecutor::make(lmp, hooks->queue.columns, unsettled);
  hooks->queue.planner.set_executor(*executor);
  hooks->around_stock = [this, lmp](Fix *fix, const std::function<void()> &code) {
    const bool is_idle = fuse_is_reader(fix) && !fuse_reader_is_due(fix, lmp);
    is_idle ? code() : executor->call_stock(*fix, code);
  };
}

FuseViewStepper::~FuseViewStepper() = default;

void FuseViewStepper::stand_in_for_setup()
{
  hooks->stand_in_for_setup();
}

void FuseViewStepper::call_lammps(int hook, int eflag, int vflag)
{
  if (hook == PRE_EXCHANGE) modify->pre_exchange();
  if (hook == PRE_NEIGHBOR) modify->pre_neighbor();
  if (hook == POST_NEIGHBOR) modify->post_neighbor();
  if (hook == PRE_FORCE) modify->pre_force(vflag);
  if (hook == PRE_REVERSE) modify->pre_reverse(eflag, vflag);
  if (hook == POST_FORCE) modify->post_force(vflag);
}

void FuseViewStepper::on_hook(int hook, int eflag, int vflag)
{
  FuseStageQueue &queue = hooks->queue;
  if (hook == INITIAL_INTEGRATE) {
    in_step = true;
    hooks->open_step(update->integrate->eflag, vflag, update->ntimestep == last_step);
  }
  // Between steps, it is a compute that asks for trial forces.
  if (!in_step || !(hook & FuseDetour::STAGED)) return call_lammps(hook, eflag, vflag);

  hooks->call(hook);
  if (hook == POST_INTEGRATE) {
    queue.planner.end_for_forces();
    queue.forget_sums();
  } else if (hook == END_OF_STEP) {
    if (update->ntimestep == output->next || update->ntimestep == last_step)
      queue.planner.end_for_host();
    in_step = false;
  }
}

void FuseViewStepper::run(int nsteps, const std::function<void()> &kokkos_loop)
{
  session->mode = "kokkos";
  session->obstacles = fuse_stock_forces(lmp);
  session->obstacles.insert(session->obstacles.end(), hooks->obstacles.begin(),
                            hooks->obstacles.end());
  fuse_enforce_strict(*session, lmp);
  session->remarks = hooks->remarks;

  FuseStageQueue &queue = hooks->queue;
  const bigint first_step = update->ntimestep;
  last_step = first_step + nsteps;
  try {
    const FuseOverride own(session->in_own_evaluation, false);
    const FuseDetour detour(lmp, [this](int hook, int eflag, int vflag) {
      // Within a step, only KOKKOS's loop evaluates forces between two hooks.
      session->in_own_evaluation = false;
      on_hook(hook, eflag, vflag);
      session->in_own_evaluation = in_step;
    });
    kokkos_loop();
  } catch (const LAMMPSException &) {
    queue.planner.abandon();
    throw;
  }
  // A run that is cut short leaves stages behind.
  queue.planner.end_for_host();
  if (update->ntimestep > first_step) hooks->hand_back();

  const std::vector<std::string> passes = queue.describe_passes();
  if (!passes.empty()) session->remarks.push_back("stages: on " + executor->place());
  session->remarks.insert(session->remarks.end(), passes.begin(), passes.end());
}
