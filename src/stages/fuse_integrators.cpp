// Fixes that move atoms or the box. A fix may be of KOKKOS's subclass, whose own loops would not see
// stand-in atoms, so calls name the parent.

#include "compute.h"
#include "domain.h"
#include "fix_deform.h"
#include "fix_nh.h"
#include "fix_nve.h"
#include "fix_nve_limit.h"
#include "fix_press_berendsen.h"
#include "force.h"
#include "fuse_mesh.h"
#include "kspace.h"
#include "stages/fuse_stages.h"
#include "update.h"

#include <cmath>

using namespace LAMMPS_NS;
using namespace FixConst;

namespace {

constexpr int EVERY_ATOM = fuse::KineticSums::ALL;
const char *const RIGID = "it has to move rigid bodies";

struct NVE final : FuseStagesOf<FixNVE> {
  using FuseStagesOf::FuseStagesOf;

  void act(int hook) override
  {
    add(Kind::kick, {fix.dtf});
    if (hook == INITIAL_INTEGRATE) add(Kind::drift, {fix.dtv});
  }
};

struct NVELimit final : FuseStagesOf<FixNVELimit> {
  using FuseStagesOf::FuseStagesOf;

  void act(int hook) override
  {
    add(Kind::kick, {fix.dtf});
    add(Kind::limit_speed, {fix.vlimitsq},
        [this](const double *slowed) { fix.ncount += static_cast<int>(*slowed); });
    if (hook == INITIAL_INTEGRATE) add(Kind::drift, {fix.dtv});
  }
};

// The Trotter sequence of Tuckerman et al., J. Phys. A 39, 5629 (2006). The chains and the box are
// advanced by the stock code.
struct NoseHoover final : FuseStagesOf<FixNH> {
  using FuseStagesOf::FuseStagesOf;

  const Compute *barostat() const { return fix.pstat_flag ? fix.pressure : nullptr; }

  std::string obstacle() const override
  {
    if (fix.pstat_flag && !fix.rfix.empty()) return RIGID;
    if (fix.kokkosable && fix.tstat_flag && fix.nc_tchain != 1) return "it is KOKKOS's, with tloop";
    return computes_obstacle(fix.temperature, barostat());
  }

  void thermostat()
  {
    if (!fix.tstat_flag) return;
    const auto chain = [this] { fix.nhc_temp_integrate(); };
    if (!fix.kokkosable) return scale_as(chain);
    // The chain itself calls the subclass's loop, and leaves the last factor that it used.
    without_atoms(chain);
    add(Kind::scale_velocity, {fix.factor_eta});
  }

  void barostat_chain()
  {
    if (fix.pstat_flag && fix.mpchain) fix.nhc_press_integrate();
  }

  void read_pressure()
  {
    constexpr int ISOTROPIC = 0;
    if (fix.pstyle == ISOTROPIC) {
      fix.temperature->compute_scalar();
      fix.pressure->compute_scalar();
    } else {
      fix.temperature->compute_vector();
      fix.pressure->compute_vector();
    }
    fix.couple();
    fix.pressure->addstep(update->ntimestep + 1);
  }

  void strain_velocities()
  {
    const auto matrix = velocity_map([this] { fix.FixNH::nh_v_press(); });
    add(Kind::strain_velocity, {matrix.begin(), matrix.end()});
  }

  void dilate()
  {
    if (fix.pstat_flag)
      remap_as(fix.allremap ? EVERY_ATOM : fix.dilate_group_bit, [this] { fix.FixNH::remap(); });
  }

  void open_step()
  {
    barostat_chain();
    if (fix.tstat_flag) fix.compute_temp_target();
    thermostat();
    if (fix.pstat_flag) {
      measure(fix.temperature, fix.pressure);
      read_pressure();
      fix.compute_press_target();
      fix.nh_omega_dot();
      strain_velocities();
    }
    add(Kind::kick, {fix.dtf});
    dilate();
    add(Kind::drift, {fix.dtv});
    dilate();
    if (fix.pstat_flag && fix.kspace_flag) {
      if (!FuseMesh::of(lmp)) queue.planner.end_for_host();
      force->kspace->setup();
    }
  }

  void close_step()
  {
    add(Kind::kick, {fix.dtf});
    if (fix.pstat_flag) strain_velocities();
    measure(fix.temperature, barostat());
    fix.t_current = fix.temperature->compute_scalar();
    fix.tdof = fix.temperature->dof;
    if (fix.pstat_flag) {
      read_pressure();
      fix.nh_omega_dot();
    }
    thermostat();
    barostat_chain();
  }

  void act(int hook) override { hook == INITIAL_INTEGRATE ? open_step() : close_step(); }

  // The stock code flips the box at a tilt of 0.6 edges.
  bool flips_box() const override
  {
    constexpr double NEARLY = 0.59;
    return std::max(std::abs(domain->xy), std::abs(domain->xz)) > NEARLY * domain->xprd ||
        std::abs(domain->yz) > NEARLY * domain->yprd;
  }
};

// Stock code that changes the box also sets up the long-range solver. A stock one can read atoms.
const char *const KSPACE = "it sets up a kspace style";

struct PressBerendsen final : FuseStagesOf<FixPressBerendsen> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override
  {
    if (!fix.rfix.empty()) return RIGID;
    return fix.kspace_flag && !FuseMesh::of(lmp) ? KSPACE
                                                 : computes_obstacle(fix.temperature, fix.pressure);
  }

  void act(int) override
  {
    measure(fix.temperature, fix.pressure);
    remap_as(fix.allremap ? EVERY_ATOM : fix.groupbit, [this] { fix.end_of_step(); });
  }
};

struct Deform final : FuseStagesOf<FixDeform> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override
  {
    if (!fix.rfix.empty()) return RIGID;
    std::string why = fix.kspace_flag && !FuseMesh::of(lmp) ? KSPACE : "";
    for (int n = 0; n < 6 && why.empty(); n++)
      why = variables_obstacle({fix.set[n].hstr, fix.set[n].hratestr});
    return why;
  }

  void act(int) override
  {
    remap_as(fix.remapflag == Domain::X_REMAP ? fix.groupbit : 0, [this] { fix.end_of_step(); });
  }

  bool flips_box() const override { return fix.flip; }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_integrator_stages()
{
  return {{"FixNVE", fuse_make_stages<NVE>},
          {"FixNVELimit", fuse_make_stages<NVELimit>},
          {"FixNVT", fuse_make_stages<NoseHoover>},
          {"FixNPT", fuse_make_stages<NoseHoover>},
          {"FixNPH", fuse_make_stages<NoseHoover>},
          {"FixPressBerendsen", fuse_make_stages<PressBerendsen>},
          {"FixDeform", fuse_make_stages<Deform>}};
}
