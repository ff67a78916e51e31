#include "fuse_commands.h"

#include "comm.h"
#include "error.h"
#include "fuse_audit.h"
#include "fuse_driver.h"
#include "fuse_session.h"
#include "fuse_views.h"
#include "timer.h"
#include "update.h"
#include "verlet_fuse.h"

#include <type_traits>

using namespace LAMMPS_NS;

namespace {

bool suffix_is_on(const LAMMPS *lmp)
{
  const auto is_ours = [](const char *suffix) { return suffix && std::string(suffix) == "fuse"; };
  return lmp->suffix_enable && (is_ours(lmp->suffix) || is_ours(lmp->suffix2));
}

void print_summary(LAMMPS *lmp, const FuseSession &session, bool steps_can_be_mixed)
{
  std::string device = session.mode == "kokkos" ? "kokkos" : "cpu", precision = "double", details;
  for (const FuseDriver *driver : session.drivers) {
    if (!driver->is_at_work()) continue;
    device = driver->device();
    if (steps_can_be_mixed && driver->steps_are_mixed()) precision = "mixed";
    for (const std::string &line : driver->summary()) details += "  " + line + '\n';
  }
  for (const auto &[name, count] : session.kernels)
    details += fmt::format("  kernel: {} ran {} times\n", name, count);
  for (const std::string &remark : session.remarks) details += "  " + remark + '\n';
  if (session.settings.check)
    details +=
        "  check: " + (session.checked.empty() ? "nothing was compared" : session.checked) + '\n';
  for (const std::string &obstacle : session.obstacles)
    details += "  held back: " + obstacle + '\n';
  if (lmp->comm->me == 0)
    utils::logmesg(lmp, "FUSE: device={} precision={} mode={}\n{}", device, precision, session.mode,
                   details);
}

}    // namespace

void FuseCommand::command(int narg, char **arg)
{
  FuseSession::activate(lmp)->configure({arg, arg + narg}, "the fuse command", lmp);
}

template <class Stock> void FuseReporting<Stock>::command(int narg, char **arg)
{
  LAMMPS *const lmp = this->lmp;
  const auto session = suffix_is_on(lmp) ? FuseSession::activate(lmp) : FuseSession::of(lmp);
  if (!session->active || lmp->timer->is_timeout()) return Stock::command(narg, arg);

  constexpr bool TAKES_STEPS = std::is_same_v<Stock, Run>;
  const bool on_views = fuse_class_name(*lmp->update->integrate) == "VerletFuseKokkos";
  const bool ours = TAKES_STEPS && (on_views || dynamic_cast<VerletFuse *>(lmp->update->integrate));
  session->mode = "host";
  session->remarks.clear();
  session->checked.clear();
  session->kernels.clear();
  session->obstacles.clear();
  for (FuseDriver *driver : session->drivers) driver->reset_counts();
  if (!ours) {
    session->obstacles = fuse_stock_forces(lmp);
    if (TAKES_STEPS)
      session->obstacles.push_back(fmt::format(
          "run style {} is stock code{}", lmp->update->integrate_style,
          lmp->kokkos && !FuseViewPair::make ? ", because " + fuse_why_no_views(lmp) : ""));
    fuse_enforce_strict(*session, lmp);
    if (!TAKES_STEPS)
      session->obstacles.push_back(
          fmt::format("{} always works on LAMMPS's own arrays, in double",
                      std::is_same_v<Stock, Rerun> ? "rerun" : "minimize"));
  }
  Stock::command(narg, arg);
  print_summary(lmp, *session, ours);
}

namespace LAMMPS_NS {
template class FuseReporting<Run>;
template class FuseReporting<Minimize>;
template class FuseReporting<Rerun>;
}    // namespace LAMMPS_NS
