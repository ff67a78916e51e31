// How sph/iad runs in an engine, and how its smoothing lengths start and change.

#include "pair_sph_iad.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "fuse_collectives.h"
#include "fuse_fluid.h"
#include "fuse_interaction.h"
#include "math_const.h"
#include "stages/fuse_stage_queue.h"

#include <algorithm>

using namespace LAMMPS_NS;
using fuse::FluidLoop;

namespace {

// Of the longest length. It keeps particles that share a place from shrinking to nothing.
constexpr double SHORTEST = 1e-3;

class Integral final : public FuseFluid {
 public:
  explicit Integral(PairSPHIAD &style) :
      FuseFluid(style.lmp, {FluidLoop::iad_density, FluidLoop::iad_matrix, FluidLoop::iad_forces}),
      style(style), index(style.find_lengths())
  {
  }

  int lengths() const override { return index; }

  fuse::FluidArgs arguments(const FuseLayer &layer) const override
  {
    fuse::FluidArgs args = FuseFluid::arguments(layer);
    args.side_virial = args.side_atom_virial = 1.0;
    return args;
  }

  void add_stages(FuseStageQueue &queue) const override
  {
    if (style.neighbors == 0.0) return;
    const double power = 1.0 / domain->dimension;
    const double ball = MathConst::MY_PI * (domain->dimension == 3 ? 4.0 / 3.0 : 1.0);
    queue.add({fuse::StageKind::smooth,
               fuse::KineticSums::ALL,
               {0.5 * std::pow(style.neighbors / ball, power), power, SHORTEST * style.longest,
                style.longest},
               fuse::FIELD_DENSITY},
              "sph/iad");
  }

  // A particle with no length yet gets the one that steps would bring it to.
  void before_host(const std::function<void()> &trial) const override
  {
    double *const h = atom->dvector[index];
    std::vector<double> given(h, h + atom->nlocal);
    const auto is_valid = [this](double length) {
      return length == 0.0 || (length >= SHORTEST * style.longest && length <= style.longest);
    };
    if (fuse_on_any_rank(!std::all_of(given.begin(), given.end(), is_valid), lmp))
      error->all(FLERR,
                 "Pair style sph/iad needs each d_sph_h to be 0, or between {} and its longest "
                 "smoothing length, {}",
                 SHORTEST * style.longest, style.longest);
    if (!fuse_on_any_rank(std::count(given.begin(), given.end(), 0.0) > 0, lmp)) return;

    std::replace(h, h + atom->nlocal, 0.0, style.longest);
    FuseStageQueue queue(lmp, true);
    queue.columns = fuse_fields(lmp);
    constexpr int MOST_ROUNDS = 50;
    bool changes = style.neighbors > 0.0;
    for (int round = 0; round < MOST_ROUNDS && changes; round++) {
      const std::vector<double> before(h, h + atom->nlocal);
      trial();
      add_stages(queue);
      queue.planner.end_for_host();
      changes = false;
      for (int i = 0; i < atom->nlocal; i++) {
        if (given[i] != 0.0) h[i] = given[i];
        changes |= std::abs(h[i] - before[i]) > 1e-4 * h[i];
      }
      changes = fuse_on_any_rank(changes, lmp);
    }
  }

  // A stock part that follows reads the ghosts' densities.
  void after_host() const override
  {
    if (force->pair != &style) comm->forward_comm();
  }

 private:
  const PairSPHIAD &style;
  const int index;
};

}    // namespace

std::shared_ptr<FuseFluid> LAMMPS_NS::fuse_fluid(PairSPHIAD &style)
{
  return std::make_shared<Integral>(style);
}

void LAMMPS_NS::fuse_describe(const PairSPHIAD &style, int i, int j, FuseInteraction &out)
{
  out.set_particles("sph_iad", 2.0 * style.longest, {{style.alpha[i][j], 0, 0}});
  for (const int type : {i, j})
    out.set_type(type,
                 {{style.gamma[type], 0, 0}, {style.domain->dimension == 3 ? 1.0 : 0.0, 0, 0}});
}
