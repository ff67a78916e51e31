// Flat walls. LAMMPS numbers the faces xlo xhi ylo yhi zlo zhi.

#include "error.h"
#include "fix_wall_lj126.h"
#include "fix_wall_lj93.h"
#include "fix_wall_reflect.h"
#include "fuse_versions.h"
#include "input.h"
#include "stages/fuse_stages.h"
#include "variable.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

// The normal and the level of wall m. `variable` is its index, or negative for a fixed wall.
template <class Stock>
std::vector<double> plane(const Stock &fix, int m, int variable, Input *input)
{
  const int axis = fix.wallwhich[m] / 2;
  const double inward = fix.wallwhich[m] % 2 ? -1.0 : 1.0;
  const double scale = variable < 0 ? 1.0
      : axis == 0                   ? fix.xscale
      : axis == 1                   ? fix.yscale
                                    : fix.zscale;
  std::vector<double> args(4, 0.0);
  args[axis] = inward;
  args[3] =
      inward * scale * (variable < 0 ? fix.coord0[m] : input->variable->compute_equal(variable));
  return args;
}

struct Reflect final : FuseStagesOf<FixWallReflect> {
  using FuseStagesOf::FuseStagesOf;

  bool moves(int m) const { return fix.wallstyle[m] == FixWallReflect::VARIABLE; }

  std::string obstacle() const override
  {
    std::string why;
    for (int m = 0; m < fix.nwall && why.empty(); m++)
      why = variables_obstacle({moves(m) ? fix.varstr[m] : nullptr});
    return why;
  }

  void act(int) override
  {
    for (int m = 0; m < fix.nwall; m++) {
      const Args wall = plane(fix, m, moves(m) ? fix.varindex[m] : -1, input);
      fuse_show_wall<FixWall>(fix, m, wall[fix.wallwhich[m] / 2] * wall[3]);
      add(Kind::reflect, wall);
    }
  }
};

template <class Stock, fuse::StageKind KIND> struct SoftWall final : FuseStagesOf<Stock> {
  using FuseStagesOf<Stock>::FuseStagesOf;
  using FuseStagesOf<Stock>::fix;

  std::string obstacle() const override
  {
    std::string why = fix.fldflag ? "it has fld" : "";
    for (int m = 0; m < fix.nwall && why.empty(); m++)
      why = this->variables_obstacle({fix.xstr[m], fix.estr[m], fix.sstr[m]});
    return why;
  }

  void take(int m, bool virial, const double *sums)
  {
    if (sums[3] > 0.0) this->error->one(FLERR, "Particle on or inside fix wall surface");
    // An earlier step's sums can arrive after this step has cleared the results.
    if (m == 0) {
      fix.ewall[0] = 0.0;
      if (virial) std::fill_n(fix.virial, 3, 0.0);
    }
    fix.ewall[0] += sums[0];
    fix.ewall[m + 1] = fix.wallwhich[m] % 2 ? sums[1] : -sums[1];
    if (virial) fix.virial[fix.wallwhich[m] / 2] += sums[2];
  }

  void act(int) override
  {
    this->without_atoms([this] { fix.post_force(this->queue.vflag); });
    for (int m = 0; m < fix.nwall; m++) {
      std::vector<double> args =
          plane(fix, m, fix.xstyle[m] == FixWall::VARIABLE ? fix.xindex[m] : -1, this->input);
      args.insert(args.end(), {fix.cutoff[m], fix.coeff3[m], fix.coeff4[m], fix.offset[m]});
      this->add(KIND, args, [this, m, virial = fix.evflag && fix.vflag_global](const double *sums) {
        take(m, virial, sums);
      });
    }
  }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_wall_stages()
{
  return {{"FixWallReflect", fuse_make_stages<Reflect>},
          {"FixWallLJ93", fuse_make_stages<SoftWall<FixWallLJ93, fuse::StageKind::wall_9_3>>},
          {"FixWallLJ126", fuse_make_stages<SoftWall<FixWallLJ126, fuse::StageKind::wall_12_6>>}};
}
