#include "fuse_session.h"

#include "error.h"
#include "force.h"
#include "fuse_collectives.h"
#include "fuse_commands.h"
#include "fuse_driver.h"
#include "fuse_views.h"
#include "gpu/fuse_devices.h"
#include "input.h"
#include "update.h"

#include <cstdlib>
#include <map>
#include <mutex>

using namespace LAMMPS_NS;

namespace {

// Ranks can have different environments, so the first rank's counts.
std::string shared_variable(const char *name, const LAMMPS *lmp)
{
  const char *value = std::getenv(name);
  return fuse_text_of_rank(0, value ? value : "", lmp);
}

int find_rank_on_node([[maybe_unused]] MPI_Comm world)
{
  int rank = 0;
#ifndef MPI_STUBS
  MPI_Comm node;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
#endif
  return rank;
}

// The run style to take the place of the present one, or nothing. KOKKOS needs its own loop.
std::string better_run_style(const LAMMPS *lmp)
{
  const std::string now = lmp->update->integrate_style;
  if (!lmp->kokkos) return now == "verlet" ? "verlet/fuse" : "";
  const bool is_plain = now == "verlet" || now == "verlet/fuse";
  if (!fuse_why_no_views(lmp).empty()) return is_plain ? "verlet/kk" : "";
  return is_plain || utils::strmatch(now, "^verlet/kk") ? "verlet/fuse/kk" : "";
}

template <class Reporting> Command *create(LAMMPS *lmp)
{
  return new Reporting(lmp);
}

}    // namespace

std::shared_ptr<FuseSession> FuseSession::of(LAMMPS *lmp)
{
  static std::mutex guard;
  static std::map<const LAMMPS *, std::shared_ptr<FuseSession>> sessions;

  // Nothing tells a package of `clear`, or of a new instance at an old address, but both bring new
  // style maps. LAMMPS lists no style whose name starts with a capital.
  const std::string marker = "FUSE session";
  std::shared_ptr<FuseSession> fresh;
  if (!lmp->force->pair_map->count(marker)) {
    fresh = std::make_shared<FuseSession>();
    fresh->rank_on_node = find_rank_on_node(lmp->world);
    fresh->configure(utils::split_words(shared_variable("FUSE_OPTIONS", lmp)), "FUSE_OPTIONS", lmp);
    (*lmp->force->pair_map)[marker] = [](LAMMPS *) -> Pair * { return nullptr; };
  }
  const std::lock_guard<std::mutex> lock(guard);
  if (fresh) sessions[lmp] = fresh;
  return sessions[lmp];
}

std::shared_ptr<FuseSession> FuseSession::activate(LAMMPS *lmp)
{
  std::shared_ptr<FuseSession> session = of(lmp);
  session->active = true;
  if (std::string name = better_run_style(lmp); !name.empty() && !lmp->update->whichflag) {
    char *words[] = {name.data()};
    lmp->update->create_integrate(1, words, 0);
  }
  // A run with `pre no` would get past LAMMPS's own test.
  if (lmp->kokkos && lmp->update->whichflag == 1 &&
      std::string(lmp->update->integrate_style) == "verlet/fuse")
    lmp->error->all(FLERR, "Run style verlet/fuse cannot run with -k on; use {}",
                    better_run_style(lmp));
  auto &commands = *lmp->input->command_map;
  commands["run"] = create<RunFuse>;
  commands["minimize"] = create<MinimizeFuse>;
  commands["rerun"] = create<RerunFuse>;
  return session;
}

std::shared_ptr<FuseDriver> FuseSession::bare_driver(LAMMPS *lmp)
{
  std::shared_ptr<FuseDriver> driver = bare.lock();
  if (!driver) bare = driver = std::make_shared<FuseDriver>(lmp, nullptr, nullptr);
  return driver;
}

void FuseSession::configure(const std::vector<std::string> &words, const std::string &origin,
                            LAMMPS *lmp)
{
  FuseSettings changed = settings;
  changed.parse(words, origin, lmp);
  if (changed.device == "kokkos") {
    if (const std::string why = fuse_why_no_views(lmp); !why.empty())
      lmp->error->all(FLERR, "FUSE cannot use device kokkos: {}", why);
  } else if (changed.device != settings.device) {
    fuse_require_device(changed.device, rank_on_node, lmp);
  }
  settings = changed;
}
