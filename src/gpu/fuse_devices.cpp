#include "gpu/fuse_devices.h"

#include "comm.h"
#include "cpu/cpu_engine.h"
#include "error.h"
#include "fuse_collectives.h"
#include "fuse_settings.h"
#include "gpu/gpu_engine.h"

#include <algorithm>
#include <stdexcept>

using namespace LAMMPS_NS;

namespace {

using fuse::gpu::BACKENDS;

// Why `attempt` failed on the first rank where it did, or nothing.
template <class Attempt> std::string first_failure(LAMMPS *lmp, Attempt attempt)
{
  std::string why;
  try {
    attempt();
  } catch (const std::runtime_error &failure) {
    why = failure.what();
  }
  int mine = why.empty() ? lmp->comm->nprocs : lmp->comm->me, first;
  MPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, lmp->world);
  if (first == lmp->comm->nprocs) return {};
  return fuse_text_of_rank(first, why, lmp);
}

// A compiler's log can fill pages.
std::string in_one_line(std::string text)
{
  constexpr std::size_t LONGEST = 300;
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text.size() > LONGEST ? text.substr(0, LONGEST) + "..." : text;
}

std::string why_absent(const std::string &device, int rank_on_node, LAMMPS *lmp)
{
  return first_failure(lmp, [&] { fuse::gpu::open_runtime(device, {rank_on_node, false}); });
}

void stop_for_device(const std::string &device, const std::string &why, int rank_on_node,
                     LAMMPS *lmp)
{
  std::string choices = "auto cpu";
  for (const char *backend : BACKENDS)
    if (why_absent(backend, rank_on_node, lmp).empty()) choices += std::string(" ") + backend;
  lmp->error->all(FLERR, "FUSE cannot use device {}: {}. The choices on this machine are: {}",
                  device, why, choices);
}

}    // namespace

void LAMMPS_NS::fuse_require_device(const std::string &device, int rank_on_node, LAMMPS *lmp)
{
  if (device == "auto" || device == "cpu") return;
  const std::string why = why_absent(device, rank_on_node, lmp);
  if (!why.empty()) stop_for_device(device, why, rank_on_node, lmp);
}

FuseEngine LAMMPS_NS::fuse_open_engine(const FuseSettings &settings, int rank_on_node, LAMMPS *lmp)
{
  FuseEngine made;
  const bool automatic = settings.device == "auto";
  const bool has_driver = !fuse_on_any_rank(!automatic || !fuse::gpu::has_gpu_driver(), lmp);
  for (const std::string backend : BACKENDS) {
    if (!has_driver && settings.device != backend) continue;
    const std::string why = first_failure(lmp, [&] {
      auto runtime = fuse::gpu::open_runtime(backend, {rank_on_node, automatic});
      // A driver also lists GPUs that its compiler does not know, such as new built-in ones.
      if (automatic) fuse::gpu::try_compiler(*runtime);
      made.engine = fuse::make_gpu_engine(std::move(runtime), settings.choices());
    });
    if (why.empty()) return {std::move(made.engine), backend, {}};
    if (!automatic) stop_for_device(backend, why, rank_on_node, lmp);
    made.passed_over += (made.passed_over.empty() ? "" : "; ") + backend + ": " + in_one_line(why);
  }
  return {fuse::make_cpu_engine(lmp->comm->nthreads, settings.simd), "cpu", made.passed_over};
}
