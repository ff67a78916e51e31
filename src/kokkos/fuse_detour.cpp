#include "kokkos/fuse_detour.h"

#include "atom_masks.h"
#include "modify.h"

#include <tuple>

using namespace LAMMPS_NS;
using namespace FixConst;

namespace {
// LAMMPS lists no style whose name starts with a capital.
constexpr char NAME[] = "FUSE_RELAY";
}    // namespace

class FuseDetour::Relay final : public Fix {
 public:
  Relay(LAMMPS *lmp, int narg, char **arg) : Fix(lmp, narg, arg)
  {
    kokkosable = 1;
    datamask_read = datamask_modify = EMPTY_MASK;
  }
  int setmask() override { return 0; }

  void initial_integrate(int vflag) override { owner->handle(INITIAL_INTEGRATE, 0, vflag); }
  void post_integrate() override { owner->handle(POST_INTEGRATE); }
  void pre_exchange() override { owner->handle(PRE_EXCHANGE); }
  void pre_neighbor() override { owner->handle(PRE_NEIGHBOR); }
  void post_neighbor() override { owner->handle(POST_NEIGHBOR); }
  void pre_force(int vflag) override { owner->handle(PRE_FORCE, 0, vflag); }
  void pre_reverse(int eflag, int vflag) override { owner->handle(PRE_REVERSE, eflag, vflag); }
  void post_force(int vflag) override { owner->handle(POST_FORCE, 0, vflag); }
  void final_integrate() override { owner->handle(FINAL_INTEGRATE); }
  void end_of_step() override { owner->handle(END_OF_STEP); }

  FuseDetour *owner = nullptr;
};

FuseDetour::FuseDetour(LAMMPS *lmp, Handler handler) : Pointers(lmp), handler(std::move(handler))
{
  (*modify->fix_map)[NAME] = [](LAMMPS *instance, int narg, char **arg) -> Fix * {
    return new Relay(instance, narg, arg);
  };
  static_cast<Relay *>(modify->add_fix(fmt::format("{0} all {0}", NAME), 0))->owner = this;
  modify->fix_map->erase(NAME);
  slot = modify->find_fix(NAME);

  Modify &all = *modify;
  const std::tuple<int, int *, int **> hooks[] = {
      {INITIAL_INTEGRATE, &all.n_initial_integrate, &all.list_initial_integrate},
      {POST_INTEGRATE, &all.n_post_integrate, &all.list_post_integrate},
      {PRE_EXCHANGE, &all.n_pre_exchange, &all.list_pre_exchange},
      {PRE_NEIGHBOR, &all.n_pre_neighbor, &all.list_pre_neighbor},
      {POST_NEIGHBOR, &all.n_post_neighbor, &all.list_post_neighbor},
      {PRE_FORCE, &all.n_pre_force, &all.list_pre_force},
      {PRE_REVERSE, &all.n_pre_reverse, &all.list_pre_reverse},
      {POST_FORCE, &all.n_post_force, &all.list_post_force},
      {FINAL_INTEGRATE, &all.n_final_integrate, &all.list_final_integrate},
      {END_OF_STEP, &all.n_end_of_step, &all.list_end_of_step}};
  counts = {{&all.n_post_force_any, 1}, {&all.n_post_force_group, 0}};
  lists = {{&all.end_of_step_every, &period}};
  for (const auto &[hook, count, list] : hooks) {
    counts.emplace_back(count, hook & STAGED || *count > 0);
    lists.emplace_back(list, &slot);
  }
  toggle();
}

FuseDetour::~FuseDetour()
{
  if (diverted) toggle();
  modify->delete_fix(NAME);
}

void FuseDetour::toggle()
{
  for (auto &[member, other] : counts) std::swap(*member, other);
  for (auto &[member, other] : lists) std::swap(*member, other);
  diverted = !diverted;
}

void FuseDetour::handle(int hook, int eflag, int vflag)
{
  toggle();
  handler(hook, eflag, vflag);
  toggle();
}
