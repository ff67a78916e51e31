// The integrators of the SPH package. Only their data is used, so this links without that package.

#include "SPH/fix_sph.h"
#include "SPH/fix_sph_stationary.h"
#include "domain.h"
#include "fuse_host_data.h"
#include "stages/fuse_stages.h"

using namespace LAMMPS_NS;
using namespace FixConst;

namespace {

const char *const OTHER_STYLE = "the atom style is not sph";

struct Stationary final : FuseStagesOf<FixSPHStationary> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override { return fuse_has_fields(lmp) ? "" : OTHER_STYLE; }
  void act(int) override { add(Kind::evolve, {fix.dtf}); }
};

struct Moving final : FuseStagesOf<FixSPH> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override
  {
    if (domain->deform_vremap) return "fix deform remaps velocities";
    return fuse_has_fields(lmp) ? "" : OTHER_STYLE;
  }

  void act(int hook) override
  {
    add(Kind::evolve, {fix.dtf});
    if (hook == INITIAL_INTEGRATE)
      add(Kind::foresee, {2.0 * fix.dtf}, nullptr,
          fuse::FIELD_VELOCITY - FUSE_FIRST_WRITTEN_COLUMN);
    add(Kind::kick, {fix.dtf});
    if (hook == INITIAL_INTEGRATE) add(Kind::drift, {fix.dtv});
  }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_particle_stages()
{
  return {{"FixSPH", fuse_make_stages<Moving>}, {"FixSPHStationary", fuse_make_stages<Stationary>}};
}
