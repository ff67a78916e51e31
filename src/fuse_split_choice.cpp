#include "fuse_split_choice.h"

#include "atom.h"
#include "fuse_settings.h"
#include "neighbor.h"
#include "update.h"

#include <cmath>

using namespace LAMMPS_NS;

void FuseSplitChoice::guess(const fuse::Potential &potential, double site_distance,
                            const FuseSettings &settings)
{
  const bool misses_no_pair = neighbor->every == 1 && neighbor->delay <= 1 && !neighbor->build_once;
  rule = {settings.split == "on" || site_distance > 0.0, misses_no_pair, site_distance};
  is_open = false;
  kind.clear();
  reason = !potential.has(fuse::COULOMB) || potential.layers() > 1 ? ""
      : site_distance > 0.0                                        ? "for the sites"
                                                                   : "as asked";
  if (settings.split != "auto" || reason != "as asked") return;

  std::vector<int> by_type(atom->ntypes + 1);
  double mine[fuse::SIDES] = {}, all[fuse::SIDES];
  for (int i = 0; i < atom->nlocal; i++) {
    by_type[atom->type[i]]++;
    mine[fuse::COULOMB] += atom->q[i] != 0.0;
  }
  for (int type = 1; type <= atom->ntypes; type++)
    mine[fuse::VDW] += by_type[type] * potential.acts_on(fuse::VDW, type - 1);
  MPI_Allreduce(mine, all, fuse::SIDES, MPI_DOUBLE, MPI_SUM, world);

  // A side's loop alone, over one with both sides, and what the copies cost.
  const double ALONE[] = {potential.has(fuse::VDW) ? 0.55 : 0.0,
                          potential.has(fuse::VDW) ? 0.75 : 1.0};
  double cost = 0.05;
  for (const fuse::Side side : {fuse::VDW, fuse::COULOMB}) {
    if (!potential.has(side)) continue;
    const double share = all[side] / std::max<double>(static_cast<double>(atom->natoms), 1.0);
    const double reach = potential.only(side, rule.own_cutoffs ? 0.0 : -1.0).reach();
    cost += ALONE[side] * share * share * std::pow(reach / potential.reach(), 3);
  }
  kind = fmt::format("{} {} {} {} {:.1f}", potential.name(), settings.engine_key(),
                     settings.precision, std::ilogb(static_cast<double>(atom->natoms) + 1.0), cost);
  // Where nearly every atom has both sides at one cutoff, there is nothing to gain.
  constexpr double HOPELESS = 1.3;
  is_open = settings.tune == "on" && cost < HOPELESS;
  rule.splits = is_open && gains.count(kind) ? gains[kind] > 1.0 : cost < 1.0;
  reason = "by estimate";
}

bool FuseSplitChoice::wants_measurement() const
{
  // It costs about as much as twenty steps.
  constexpr int FEWEST_STEPS = 50;
  return is_open && !gains.count(kind) && update->nsteps >= FEWEST_STEPS;
}

void FuseSplitChoice::measure(const std::function<double()> &seconds)
{
  double mine[2], slowest[2];
  // The likely winner comes last, and is then in place.
  for (const bool splits : {!rule.splits, rule.splits}) {
    rule.splits = splits;
    mine[splits] = seconds();
  }
  MPI_Allreduce(mine, slowest, 2, MPI_DOUBLE, MPI_MAX, world);
  gains[kind] = slowest[0] / slowest[1];
  rule.splits = gains[kind] > 1.0;
}

std::string FuseSplitChoice::describe() const
{
  if (reason.empty()) return {};
  const bool measured = is_open && gains.count(kind);
  return fmt::format("split: {}, {}", rule.splits ? "on" : "off",
                     measured
                         ? fmt::format("since split pairs ran {:.2f} times as fast", gains.at(kind))
                         : reason);
}
