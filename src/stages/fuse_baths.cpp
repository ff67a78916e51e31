// Fixes that add or remove heat and momentum.

#include "atom.h"
#include "compute.h"
#include "error.h"
#include "fix_langevin.h"
#include "fix_momentum.h"
#include "fix_temp_berendsen.h"
#include "fix_temp_rescale.h"
#include "force.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "fuse_versions.h"
#include "group.h"
#include "memory.h"
#include "neighbor.h"
#include "stages/fuse_stages.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;
using namespace FixConst;

namespace {

template <class Stock> struct Rescaler final : FuseStagesOf<Stock> {
  using FuseStagesOf<Stock>::FuseStagesOf;

  std::string obstacle() const override
  {
    const std::string why = this->computes_obstacle(this->fix.temperature);
    return why.empty() ? this->variables_obstacle({this->fix.tstr}) : why;
  }

  void act(int) override
  {
    this->measure(this->fix.temperature);
    this->scale_as([this] { this->fix.Stock::end_of_step(); });
  }
};

struct Langevin final : FuseStagesOf<FixLangevin> {
  using FuseStagesOf::FuseStagesOf;

  int column = 0;
  double members = 0.0;    // of the group
  bigint rebuilds = -1;    // when they were counted
  std::shared_ptr<FuseSession> session = FuseSession::of(lmp);

  std::string obstacle() const override
  {
    if (fuse_has_gjf(fix) || fix.oflag || fix.ascale != 0.0) return "it has gjf, omega or angmom";
    if (fix.tbiasflag) return "its temperature has a bias";
    if (fix.kokkosable && fix.tallyflag) return "it is KOKKOS's, with tally";
    if (!atom->tag_enable) return "atoms have no IDs to key its noise on";
    return variables_obstacle({fix.tstr});
  }

  bool is_noisy() const override { return true; }

  void start() override
  {
    column = queue.add_columns(
        {[this](int first, int count, double *out) { std::copy_n(atom->tag + first, count, out); },
         [this](int first, int count, double *out) {
           fuse_from_masses(atom, first, count, out, [this](double mass, int type) {
             return std::sqrt(mass / fix.ratio[type]);
           });
         }});
    if (fix.tallyflag) queue.add_columns({nullptr, nullptr, nullptr});
  }

  void add_bath()
  {
    fix.compute_target();
    const double heat = std::sqrt(24.0 * force->boltz / fix.t_period / update->dt / force->mvv2e) /
        force->ftm2v * fix.tsqrt;
    const bigint step = update->ntimestep;
    Args args{1.0 / fix.t_period / force->ftm2v,
              heat,
              0.0,
              0.0,
              0.0,
              1.0 * fix.seed,
              1.0 * session->noise_epoch,
              static_cast<double>(step & 0xFFFFFFFF),
              static_cast<double>(step >> 32)};
    if (fix.zeroflag) {
      // Atoms come and go at a rebuild, and in host mode other fixes can change the group. Under
      // KOKKOS the host's masks can be stale.
      if (lmp->kokkos)
        members = sum_now(Kind::set_force, {1.0, 1.0, 1.0, 0.0, 0.0, 0.0})[3];
      else if (std::exchange(rebuilds, neighbor->ncalls) != neighbor->ncalls ||
               &queue.planner.current_executor() == &queue.on_host)
        members = static_cast<double>(group->count(fix.igroup));
      if (members == 0.0) error->all(FLERR, "Cannot zero Langevin force of 0 atoms");
      const std::vector<double> total = sum_now(Kind::bath_noise, args, column);
      for (int k = 0; k < 3; k++) args[2 + k] = total[k] / members;
    }
    add(fix.tallyflag ? Kind::tallied_bath : Kind::bath, args, nullptr, column);
  }

  void act(int hook) override
  {
    if (hook == POST_FORCE) return add_bath();
    add(
        Kind::power, {1.0},
        [this, dt = update->dt](const double *power) {
          fix.energy_onestep = *power;
          fix.energy += *power * dt;
        },
        column);
  }

  // The stock code starts each run's tally from the latest force.
  void hand_back() override
  {
    if (!fix.tallyflag) return;
    fix.maxatom1 = atom->nmax;
    memory->destroy(fix.flangevin);
    memory->create(fix.flangevin, fix.maxatom1, 3, "langevin:flangevin");
    fix.flangevin_allocated = 1;
    std::vector<double> values(atom->nlocal);
    for (int k = 0; k < 3; k++) {
      queue.planner.current_executor().download_column(column + FUSE_FIRST_WRITTEN_COLUMN + k,
                                                       values.data());
      for (int i = 0; i < atom->nlocal; i++) fix.flangevin[i][k] = values[i];
    }
  }
};

struct Momentum final : FuseStagesOf<FixMomentum> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override { return fix.dynamic ? "its group is dynamic" : ""; }

  void start() override
  {
    if (fix.angular) queue.need_images();
  }

  double twice_kinetic()
  {
    queue.measure({fix.groupbit}, fix.id);
    const auto tensor = queue.kinetic(fix.groupbit);
    return tensor[0] + tensor[1] + tensor[2];
  }

  void stop_rotation()
  {
    Args args = after_edges(sum_now(Kind::center, after_edges({1.0 / fix.masstotal})));
    std::vector<double> sums = sum_now(Kind::spin, args);
    const double *r = &sums[3];
    double inertia[3][3] = {
        {r[1] + r[2], -r[3], -r[4]}, {-r[3], r[0] + r[2], -r[5]}, {-r[4], -r[5], r[0] + r[1]}};
    args.resize(args.size() + 3);
    group->omega(sums.data(), inertia, &args[args.size() - 3]);
    add(Kind::unspin, args);
  }

  void act(int) override
  {
    if (fix.masstotal == 0.0) return;
    const double before = fix.rescale ? twice_kinetic() : 0.0;
    if (fix.linear) {
      const std::vector<double> v = sum_now(Kind::momentum, {1.0 / fix.masstotal});
      add(Kind::shift_velocity,
          {fix.xflag ? -v[0] : 0.0, fix.yflag ? -v[1] : 0.0, fix.zflag ? -v[2] : 0.0});
    }
    if (fix.angular) stop_rotation();
    const double after = fix.rescale ? twice_kinetic() : 0.0;
    if (after != 0.0) add(Kind::scale_velocity, {std::sqrt(before / after)});
  }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_bath_stages()
{
  return {{"FixTempBerendsen", fuse_make_stages<Rescaler<FixTempBerendsen>>},
          {"FixTempRescale", fuse_make_stages<Rescaler<FixTempRescale>>},
          {"FixLangevin", fuse_make_stages<Langevin>},
          {"FixMomentum", fuse_make_stages<Momentum>}};
}
