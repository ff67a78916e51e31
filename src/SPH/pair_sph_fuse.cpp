#include "pair_sph_fuse.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_interaction.h"
#include "math_const.h"
#include "update.h"

using namespace LAMMPS_NS;
using fuse::FluidLoop;
using MathConst::MY_PI;

namespace {

struct SummedDensity final : FuseFluid {
  explicit SummedDensity(PairSPHRhoSum &stock) :
      FuseFluid(stock.lmp, {FluidLoop::sph_rhosum}), stock(stock)
  {
  }

  bool is_due() const override { return stock.nstep != 0 && update->ntimestep % stock.nstep == 0; }
  // A stock part that follows reads the ghosts' densities.
  void after_host() const override { comm->forward_comm(&stock); }

  PairSPHRhoSum &stock;
};

// LAMMPS's global virial is a sum of x times f where it can be, and only then has the viscous force.
struct Laminar final : FuseFluid {
  explicit Laminar(LAMMPS *lmp) : FuseFluid(lmp, {FluidLoop::sph_morris}) {}

  fuse::FluidArgs arguments(const FuseLayer &layer) const override
  {
    fuse::FluidArgs args = FuseFluid::arguments(layer);
    args.side_virial = FuseDriver::stock_sums_x_times_f(lmp);
    return args;
  }
};

std::string common_obstacle(const Pair &stock)
{
  if (!fuse_has_fields(stock.lmp)) return "the atom style is not sph";
  if (stock.atom->rmass) return "it takes masses by type, and the atoms have their own";
  return fuse_flow_group(stock.lmp) >= 0 ? "fix deform remaps velocities" : "";
}

fuse::Coefficient quadric_height(const Pair &stock, double h)
{
  const int dimension = stock.domain->dimension;
  return {(dimension == 3 ? 3465.0 / 512.0 : 5.0) / (MY_PI * std::pow(h, dimension)), -dimension,
          0};
}

// A formula whose coefficients start with those of Lucy's kernel.
template <class Stock>
void set_lucy(const Stock &stock, int i, int j, const char *name,
              std::vector<fuse::Coefficient> more, FuseInteraction &out)
{
  const int power = stock.domain->dimension + 4;
  const double h = stock.cut[i][j];
  more.insert(
      more.begin(),
      {{h, 1, 0}, {(power == 7 ? -78.75 : -60.0) / (MY_PI * std::pow(h, power)), -power, 0}});
  out.set_particles(name, h, std::move(more));
}

template <class Stock>
void set_monaghan(const Stock &stock, int i, int j, const char *name, FuseInteraction &out)
{
  const double h = stock.cut[i][j];
  set_lucy(stock, i, j, name, {{stock.viscosity[i][j] * h, 1, 0}, {0.01 * h * h, 2, 0}}, out);
}

template <class Stock> void set_tait(const Stock &stock, int i, int j, FuseInteraction &out)
{
  const int dimension = stock.domain->dimension;
  for (const int type : {i, j})
    out.set_type(type,
                 {{stock.rho0[type], -dimension, 1},
                  {stock.B[type], -dimension, 1},
                  {stock.soundspeed[type], 0, 0}});
}

std::shared_ptr<FuseFluid> plain(const Pair &stock, FluidLoop loop)
{
  return std::make_shared<FuseFluid>(stock.lmp, fuse::FluidLoops{loop});
}

}    // namespace

namespace LAMMPS_NS {

void fuse_describe(const PairSPHRhoSum &stock, int i, int j, FuseInteraction &out)
{
  const double h = stock.cut[i][j];
  out.set_particles("sph_rhosum", h, {{1.0 / (h * h), -2, 0}, quadric_height(stock, h)});
  for (const int type : {i, j}) out.set_type(type, {quadric_height(stock, stock.cut[type][type])});
}

void fuse_describe(const PairSPHTaitwater &stock, int i, int j, FuseInteraction &out)
{
  set_monaghan(stock, i, j, "sph_taitwater", out);
  set_tait(stock, i, j, out);
}

void fuse_describe(const PairSPHIdealGas &stock, int i, int j, FuseInteraction &out)
{
  set_monaghan(stock, i, j, "sph_idealgas", out);
}

void fuse_describe(const PairSPHTaitwaterMorris &stock, int i, int j, FuseInteraction &out)
{
  set_lucy(stock, i, j, "sph_morris",
           {{2.0 * stock.viscosity[i][j], 1 - stock.domain->dimension, 1}}, out);
  set_tait(stock, i, j, out);
}

void fuse_describe(const PairSPHHeatConduction &stock, int i, int j, FuseInteraction &out)
{
  set_lucy(stock, i, j, "sph_heat", {{2.0 * stock.alpha[i][j], 1, 0}}, out);
}

std::string fuse_obstacle(const PairSPHRhoSum &stock)
{
  for (int i = 1; i <= stock.atom->ntypes && stock.allocated; i++)
    for (int j = i + 1; j <= stock.atom->ntypes; j++)
      if (stock.setflag[i][j] && !(stock.setflag[i][i] && stock.setflag[j][j]))
        return "a type has a summed density, but no kernel of its own";
  return common_obstacle(stock);
}

std::string fuse_obstacle(const PairSPHTaitwater &stock)
{
  return common_obstacle(stock);
}

std::string fuse_obstacle(const PairSPHIdealGas &stock)
{
  return common_obstacle(stock);
}

std::string fuse_obstacle(const PairSPHTaitwaterMorris &stock)
{
  return common_obstacle(stock);
}

std::string fuse_obstacle(const PairSPHHeatConduction &stock)
{
  return common_obstacle(stock);
}

std::shared_ptr<FuseFluid> fuse_fluid(PairSPHRhoSum &stock)
{
  return std::make_shared<SummedDensity>(stock);
}

std::shared_ptr<FuseFluid> fuse_fluid(PairSPHTaitwater &stock)
{
  return plain(stock, FluidLoop::sph_taitwater);
}

std::shared_ptr<FuseFluid> fuse_fluid(PairSPHIdealGas &stock)
{
  // LAMMPS reads this half of the table and never fills it.
  for (int i = 1; i <= stock.atom->ntypes; i++)
    for (int j = 1; j < i; j++) stock.viscosity[i][j] = stock.viscosity[j][i];
  return plain(stock, FluidLoop::sph_idealgas);
}

std::shared_ptr<FuseFluid> fuse_fluid(PairSPHTaitwaterMorris &stock)
{
  return std::make_shared<Laminar>(stock.lmp);
}

std::shared_ptr<FuseFluid> fuse_fluid(PairSPHHeatConduction &stock)
{
  return plain(stock, FluidLoop::sph_heat);
}

}    // namespace LAMMPS_NS
