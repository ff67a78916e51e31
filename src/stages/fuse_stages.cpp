#include "stages/fuse_stages.h"

#include "atom.h"
#include "compute_pressure.h"
#include "domain.h"
#include "fix.h"
#include "fuse_host_data.h"
#include "fuse_needs.h"
#include "group.h"
#include "math_extra.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

// The temperature compute behind a pressure compute, if it has one.
const Compute *temperature_of(const Compute *pressure)
{
  const auto *plain = dynamic_cast<const ComputePressure *>(pressure);
  return plain && plain->keflag ? plain->temperature : nullptr;
}

}    // namespace

const FuseStageMakers &LAMMPS_NS::fuse_stage_makers()
{
  static const FuseStageMakers makers = [] {
    FuseStageMakers all;
    for (auto family : {fuse_integrator_stages, fuse_bath_stages, fuse_force_stages,
                        fuse_wall_stages, fuse_constraint_stages, fuse_particle_stages})
      all.merge(family());
    return all;
  }();
  return makers;
}

void FuseStages::add(Kind kind, Args args, Delivery delivery, int column)
{
  queue.add({kind, base.groupbit, std::move(args), column}, base.id, std::move(delivery));
}

std::vector<double> FuseStages::sum_now(Kind kind, Args args, int column)
{
  return queue.sum_now({kind, base.groupbit, std::move(args), column}, base.id);
}

FuseStages::Args FuseStages::after_edges(const Args &more) const
{
  Args args(domain->h, domain->h + 6);
  args.insert(args.end(), more.begin(), more.end());
  return args;
}

void FuseStages::without_atoms(const std::function<void()> &stock_code)
{
  const FuseOverride nlocal(atom->nlocal, 0), nfirst(atom->nfirst, 0);
  stock_code();
}

std::array<double, 6> FuseStages::velocity_map(const std::function<void()> &stock_code)
{
  double unit[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, *rows[] = {unit[0], unit[1], unit[2]};
  int masks[] = {~0, ~0, ~0};
  const FuseOverride nlocal(atom->nlocal, 3), nfirst(atom->nfirst, 3);
  const FuseOverride<double **> v(atom->v, rows);
  const FuseOverride<int *> mask(atom->mask, masks);
  stock_code();
  return {unit[0][0], unit[1][1], unit[2][2], unit[2][1], unit[2][0], unit[1][0]};
}

void FuseStages::scale_as(const std::function<void()> &stock_code)
{
  const double factor = velocity_map(stock_code)[0];
  if (factor != 1.0) add(Kind::scale_velocity, {factor});
}

void FuseStages::remap_as(int groupbit, const std::function<void()> &stock_code)
{
  Args args(12);
  double from_old[6];
  std::copy_n(domain->boxlo, 3, args.begin());
  std::copy_n(domain->h_inv, 6, from_old);
  without_atoms(stock_code);
  MathExtra::multiply_shape_shape(domain->h, from_old, &args[3]);
  std::copy_n(domain->boxlo, 3, &args[9]);
  if (groupbit) queue.add({Kind::remap, groupbit, args}, base.id);
}

std::string FuseStages::variables_obstacle(std::initializer_list<const char *> names) const
{
  for (const char *name : names)
    if (fuse_needs_of_variable(name, lmp) != FuseNeeds::Clock)
      return fmt::format("variable {} depends on more than time", name);
  return {};
}

std::string FuseStages::computes_obstacle(const Compute *temperature, const Compute *pressure)
{
  // A dynamic compute counts atoms each time, and would count the stand-ins.
  for (const Compute *compute : {temperature, pressure, temperature_of(pressure)})
    if (compute &&
        (fuse_needs_of_compute(compute) == FuseNeeds::Atoms || compute->dynamic_user ||
         compute->group->dynamic[compute->igroup]))
      return fmt::format("compute {} is not a plain one on a fixed group", compute->id);
  return {};
}

void FuseStages::measure(const Compute *temperature, const Compute *pressure)
{
  const Compute *behind = temperature_of(pressure);
  // With its own group's tensor, that of all atoms stays known when the fix scales velocities.
  queue.measure(
      {temperature->groupbit, behind ? behind->groupbit : 0, pressure ? base.groupbit : 0},
      base.id);
}
