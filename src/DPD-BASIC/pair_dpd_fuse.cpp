#include "pair_dpd_fuse.h"

#include "atom.h"
#include "force.h"
#include "fuse_fluid.h"
#include "fuse_interaction.h"
#include "fuse_layers.h"
#include "fuse_session.h"
#include "fuse_versions.h"
#include "update.h"

using namespace LAMMPS_NS;

namespace {

class Dissipative final : public FuseFluid {
 public:
  explicit Dissipative(const PairDPD &stock) :
      FuseFluid(stock.lmp, {fuse::FluidLoop::dpd}), stock(stock), session(FuseSession::of(lmp))
  {
  }

  fuse::FluidArgs arguments(const FuseLayer &layer) const override
  {
    fuse::FluidArgs args = FuseFluid::arguments(layer);
    args.heat = std::sqrt(2.0 * force->boltz * temperature() / update->dt);
    for (int level = 0; level < 4; level++)
      args.noise_weights[level] = fuse_noise_weight(stock, layer.special_lj, level);
    const bigint step = update->ntimestep;
    args.key[0] = static_cast<unsigned>(step);
    args.key[1] = stock.seed;
    for (const bigint word : {step >> 32, bigint{session->noise_epoch}, bigint{layer.index}})
      args.key[1] = args.key[1] * 0x9E3779B9U + static_cast<unsigned>(word);
    return args;
  }

 private:
  double temperature() const
  {
    const auto *ramp = dynamic_cast<const PairDPDTstat *>(&stock);
    if (!ramp) return stock.temperature;
    const auto done = static_cast<double>(update->ntimestep - update->beginstep);
    if (done == 0.0 || ramp->t_start == ramp->t_stop) return ramp->t_start;
    return ramp->t_start +
        (ramp->t_stop - ramp->t_start) * done /
        static_cast<double>(update->endstep - update->beginstep);
  }

  const PairDPD &stock;
  const std::shared_ptr<FuseSession> session;
};

}    // namespace

std::string LAMMPS_NS::fuse_obstacle(const PairDPD &stock)
{
  if (!stock.atom->tag_enable) return "atoms have no IDs to key its noise on";
  return fuse_flow_group(stock.lmp) > 0 ? "fix deform remaps the velocities of only a group" : "";
}

std::shared_ptr<FuseFluid> LAMMPS_NS::fuse_fluid(PairDPD &stock)
{
  return std::make_shared<Dissipative>(stock);
}

void LAMMPS_NS::fuse_describe(const PairDPD &stock, int i, int j, FuseInteraction &out)
{
  // LAMMPS passes over pairs that are closer, whatever the units.
  constexpr double LEAST_DISTANCE = 1e-10;
  const double repel = dynamic_cast<const PairDPDTstat *>(&stock) ? 0.0 : stock.a0[i][j];
  out.vdw = {"dpd",
             stock.cutsq[i][j],
             stock.cut[i][j],
             {{1.0 / stock.cut[i][j], -1, 0},
              {repel, -1, 1},
              {stock.gamma[i][j], -1, 1},
              {std::sqrt(stock.gamma[i][j]), -1, 1},
              {LEAST_DISTANCE * LEAST_DISTANCE, 2, 0}},
             {}};
}
