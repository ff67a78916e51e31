#include "fuse_hooks.h"

#include "atom.h"
#include "comm.h"
#include "fix.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_mirror.h"
#include "fuse_session.h"
#include "modify.h"
#include "output.h"
#include "timer.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;
using namespace FixConst;

namespace {

// A fix that was defined after the last set-up is not called in a run with `pre no`.
bool is_in_force(const Modify *modify, int slot)
{
  const std::tuple<int, const int *, int> lists[] = {
      {INITIAL_INTEGRATE, modify->list_initial_integrate, modify->n_initial_integrate},
      {POST_INTEGRATE, modify->list_post_integrate, modify->n_post_integrate},
      {POST_FORCE, modify->list_post_force, modify->n_post_force},
      {FINAL_INTEGRATE, modify->list_final_integrate, modify->n_final_integrate},
      {END_OF_STEP, modify->list_end_of_step, modify->n_end_of_step}};
  return std::all_of(std::begin(lists), std::end(lists), [&](const auto &list) {
    const auto [hook, slots, count] = list;
    return !(modify->fmask[slot] & hook) || std::count(slots, slots + count, slot);
  });
}

}    // namespace

// LAMMPS sets the fixes up in one loop, in which a stock thermostat would draw from its own stream.
// This takes that fix's place in the list until its turn comes.
class FuseHooks::SetupStandIn final : public Fix {
 public:
  SetupStandIn(LAMMPS *lmp, char **words, FuseHooks &hooks, const Actor &actor) :
      Fix(lmp, 3, words), hooks(hooks), actor(actor)
  {
    modify->fix[actor.slot] = this;
  }
  ~SetupStandIn() override { step_aside(); }
  int setmask() override { return 0; }

  void setup(int) override
  {
    step_aside();
    actor.stages->act(POST_FORCE);
    hooks.bring_atoms();
    actor.stages->hand_back();
  }

 private:
  void step_aside()
  {
    if (in_place) modify->fix[actor.slot] = actor.fix;
    in_place = false;
  }

  FuseHooks &hooks;
  const Actor &actor;
  bool in_place = true;
};

FuseHooks::FuseHooks(LAMMPS *lmp, FuseSession &session) :
    Pointers(lmp), queue(lmp, session.settings.merge == "on"), session(session),
    needs_ghosts(fuse_output_needs_ghosts(lmp))
{
  queue.columns = fuse_fields(lmp);
  if (update->ntimestep < session.latest_step) session.noise_epoch++;
  session.latest_step = update->ntimestep;
  for (int slot = 0; slot < modify->nfix; slot++)
    if (!fuse_is_passive(modify->fix[slot]) && is_in_force(modify, slot))
      actors.push_back(audit(slot));
}

FuseHooks::~FuseHooks() = default;

FuseHooks::Actor FuseHooks::audit(int slot)
{
  Fix *fix = modify->fix[slot];
  Actor actor{fix, slot, modify->fmask[slot], Role::Stock, FuseNeeds::Atoms, nullptr};
  if (fuse_is_reader(fix)) {
    actor.role = Role::Reader;
    actor.needs = fuse_needs_of_reader(fix, lmp);
    return actor;
  }

  if (fuse_only_balances(fix, lmp)) {
    actor.role = Role::Balancer;
    return actor;
  }

  std::string why;
  if (fuse_has_stages(fix)) {
    auto stages = fuse_stage_makers().at(fuse_class_name(*fix))(lmp, *fix, queue);
    const bool has_room = queue.columns.count() + FuseStages::MOST_COLUMNS <= fuse::Columns::MAX;
    why = has_room ? stages->obstacle() : "earlier fixes hold too many per-atom values";
    if (why.empty()) {
      stages->start();
      if (auto own = stages->terms()) terms.push_back(std::move(own));
      if (stages->is_noisy())
        remarks.push_back(fmt::format(
            "noise: fix {} has stock's distribution, but not stock's random numbers", fix->id));

      actor.role = Role::Stages;
      actor.stages = std::move(stages);
      return actor;
    }
  }

  const std::string sentence = fmt::format("fix {} ({}) is stock code{}", fix->id, fix->style,
                                           why.empty() ? "" : ", because " + why);
  if (fuse_can_be_synced(fix, lmp)) {
    has_synced = true;
    remarks.push_back("held back: " + sentence);
  } else {
    obstacles.push_back(sentence);
  }
  return actor;
}

void FuseHooks::stand_in_for_setup()
{
  std::string id = "fuse", group = "all";
  char *words[] = {id.data(), group.data(), id.data()};
  for (const Actor &actor : actors)
    if (actor.stages && actor.stages->is_noisy())
      stand_ins.push_back(std::make_unique<SetupStandIn>(lmp, words, *this, actor));
}

void FuseHooks::leave_few_atoms_to_stock()
{
  // A pass costs about half a microsecond before it touches an atom. A short run would not notice.
  constexpr bigint FEWEST_ATOMS = 400, FEWEST_STEPS = 1000;
  if (session.settings.tune == "off" || update->nsteps < FEWEST_STEPS ||
      atom->natoms >= FEWEST_ATOMS * comm->nprocs)
    return;
  for (Actor &actor : actors) {
    if (!actor.stages || actor.stages->is_noisy()) continue;
    actor.role = Role::Stock;
    has_synced = true;
    remarks.push_back(
        fmt::format("held back: fix {} ({}) is stock code, which is quicker for so few atoms",
                    actor.fix->id, actor.fix->style));
  }
}

bool FuseHooks::is_called(const Actor &actor, int hook) const
{
  return actor.hooks & hook && (hook != END_OF_STEP || update->ntimestep % actor.fix->nevery == 0);
}

void FuseHooks::open_step(int eflag, int vflag, bool is_last)
{
  session.latest_step = update->ntimestep;
  queue.vflag = vflag;
  queue.has_output = update->ntimestep == output->next || reader_is_due();
  queue.observed =
      queue.has_output || is_last || eflag || vflag || timer->_timeout >= 0.0 || has_stock();
}

bool FuseHooks::reader_is_due() const
{
  return std::any_of(actors.begin(), actors.end(), [this](const Actor &actor) {
    return actor.role == Role::Reader && is_called(actor, END_OF_STEP) &&
        fuse_reader_is_due(actor.fix, lmp);
  });
}

void FuseHooks::bring_atoms()
{
  queue.planner.end_for_host();
  if (!mirror) return;
  mirror->to_host(FuseMirror::ALL);
  if (needs_ghosts) mirror->restore_ghosts();
}

void FuseHooks::read(FuseNeeds needs, const std::function<void()> &stock_code)
{
  if (needs == FuseNeeds::Sums) queue.measure_for_output();
  // In host mode, the energy of an unknown fix could come from the atoms.
  if (needs == FuseNeeds::Atoms || (needs == FuseNeeds::Sums && !mirror)) bring_atoms();
  const FuseOverride<FuseStageQueue *> sums(session.queue,
                                            needs == FuseNeeds::Sums ? &queue : nullptr);
  stock_code();
}

void FuseHooks::call_stock(const Actor &actor, int hook)
{
  bring_atoms();
  if (mirror) {
    // Only fix shake has that hook, and it needs ghosts.
    if (actor.hooks & PRE_NEIGHBOR) mirror->restore_ghosts();
    // Only enforce2d changes more than forces in post_force().
    const bool forces_only = hook == POST_FORCE && !utils::strmatch(actor.fix->style, "^enforce2d");
    // Only langevin's gjf changes forces anywhere else.
    const bool forces_too = hook == POST_FORCE ||
        (hook == INITIAL_INTEGRATE && utils::strmatch(actor.fix->style, "^langevin"));
    mirror->host_changed(forces_only      ? unsigned{fuse::USES_F}
                             : forces_too ? FuseMirror::ALL
                                          : FuseMirror::ALL & ~fuse::USES_F);
  }
  queue.forget_sums();
  Fix *fix = actor.fix;
  run_stock(fix, [&] {
    if (hook == INITIAL_INTEGRATE) fix->initial_integrate(queue.vflag);
    if (hook == POST_INTEGRATE) fix->post_integrate();
    if (hook == POST_FORCE) fix->post_force(queue.vflag);
    if (hook == FINAL_INTEGRATE) fix->final_integrate();
    if (hook == END_OF_STEP) fix->end_of_step();
  });
}

void FuseHooks::call(int hook)
{
  // Dynamic groups are brought up to date before any other fix sees the forces.
  for (int n = 0; hook == POST_FORCE && n < modify->n_post_force_group; n++) {
    queue.planner.end_for_host();
    queue.forget_sums();
    Fix *fix = modify->fix[modify->list_post_force_group[n]];
    run_stock(fix, [&] { fix->post_force(queue.vflag); });
  }

  for (const Actor &actor : actors) {
    if (!is_called(actor, hook)) continue;
    Fix *fix = actor.fix;
    // Stages make no per-atom virial, though constraints do, so on those steps the stock code adds the force.
    const bool per_atom_virial = hook == POST_FORCE && !(actor.hooks & PRE_NEIGHBOR) &&
        fix->virial_peratom_flag && fix->thermo_virial &&
        queue.vflag & (VIRIAL_ATOM | VIRIAL_CENTROID);
    if (actor.role == Role::Reader) {
      read(fuse_reader_is_due(fix, lmp) ? actor.needs : FuseNeeds::Clock,
           [&] { run_stock(fix, [fix] { fix->end_of_step(); }); });
    } else if (actor.role == Role::Stock || per_atom_virial || actor.stages->needs_stock()) {
      call_stock(actor, hook);
    } else {
      const FuseOverride<FuseStageQueue *> sums(session.queue, &queue);
      actor.stages->act(hook);
    }
  }
}

bool FuseHooks::needs_host_rebuild() const
{
  return std::any_of(actors.begin(), actors.end(), [this](const Actor &actor) {
    if (!(actor.hooks & PRE_EXCHANGE)) return false;
    if (actor.stages) return actor.stages->flips_box();
    if (actor.role == Role::Balancer) return update->ntimestep >= actor.fix->next_reneighbor;
    return !fuse_changes_population(actor.fix) || actor.fix->next_reneighbor == update->ntimestep;
  });
}

void FuseHooks::note_migration()
{
  for (const Actor &actor : actors)
    if (actor.role == Role::Balancer) actor.fix->pre_neighbor();
}

void FuseHooks::hand_back()
{
  for (const Actor &actor : actors)
    if (actor.stages) actor.stages->hand_back();
}
