#include "pppm_fuse.h"

#include "atom.h"
#include "comm.h"
#include "compute_group_group.h"
#include "domain.h"
#include "force.h"
#include "fuse_driver.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "fuse_terms.h"
#include "info.h"
#include "math_const.h"
#include "modify.h"
#include "update.h"

#include <algorithm>
#include <cfloat>

using namespace LAMMPS_NS;
using MathConst::MY_PI;

namespace {

class Core final : public FusePPPM, public fuse::MeshRanks, protected Pointers {
 public:
  Core(LAMMPS *lmp, PPPM &pppm, StockCode stock) :
      Pointers(lmp), pppm(pppm), stock(std::move(stock)), session(FuseSession::activate(lmp))
  {
  }

  void note_init() override { chosen = nullptr; }
  void note_setup() override { stock_is_ready = false; }
  void compute(int eflag, int vflag) override;
  bool fill_brick() override;

  std::string obstacle() const override;
  FuseDriver &driver() override;
  bool describe(fuse::Evaluation &evaluation) override;
  bool has_slab() const override { return pppm.slabflag == 1; }
  void take_moments(const double *moments, fuse::Evaluation &evaluation) override;
  void finish(const double *totals, double volume) override;

  void add_up(void *values, std::size_t count, fuse::Precision precision) override;
  std::optional<fuse::Brick> brick() const override;
  void solve(const double *charges, double *results) override;
  void fetch(int row, double *field) override;

 private:
  void prepare_stock();
  double strength() const { return pppm.qqrd2e * pppm.scale; }
  template <class Action> void with_brick(FFT_SCALAR ***stock_brick, Action action) const;

  PPPM &pppm;
  const StockCode stock;
  const std::shared_ptr<FuseSession> session;
  std::shared_ptr<FuseDriver> bare;
  FuseDriver *chosen = nullptr;
  bool stock_is_ready = false;

  fuse::Tally tally = fuse::Tally::None;
  const double *brick_charges = nullptr;
  double dipole = 0.0, spread = 0.0;    // the sums of q z and q z^2
};

std::string Core::obstacle() const
{
  if (pppm.differentiation_flag) return "kspace_modify diff is ad";
  if (utils::strmatch(update->integrate_style, "^verlet/split"))
    return "it runs on a partition of its own";
  for (const Compute *compute : modify->get_compute_list())
    if (const auto *groups = dynamic_cast<const ComputeGroupGroup *>(compute);
        groups && groups->kspaceflag)
      return fmt::format("compute {} uses the stock mesh", compute->id);
  return {};
}

FuseDriver &Core::driver()
{
  if (!chosen) chosen = FuseDriver::of_pair_style(lmp);
  if (chosen) return *chosen;

  bare = session->bare_driver(lmp);
  const FuseWater water =
      pppm.tip4pflag ? FuseWater{pppm.typeO, pppm.typeH, pppm.qdist, pppm.alpha} : FuseWater{};
  bare->init_bare(pppm.tip4pflag ? &water : nullptr);
  return *(chosen = bare.get());
}

void Core::prepare_stock()
{
  if (!std::exchange(stock_is_ready, true)) stock.setup();
}

void Core::compute(int eflag, int vflag)
{
  if (obstacle().empty() && !session->runs_stock_code) return driver().compute(eflag, vflag, this);
  prepare_stock();
  stock.compute(eflag, vflag);
}

bool Core::describe(fuse::Evaluation &evaluation)
{
  if (atom->natoms != pppm.natoms_original) {
    pppm.qsum_qsq();
    pppm.natoms_original = atom->natoms;
  }
  if (pppm.qsqsum == 0.0) return false;
  if (!fuse_all_finite(domain->boxlo, 3))
    error->one(FLERR, "Non-numeric box dimensions - simulation unstable");

  fuse::MeshShape &mesh = evaluation.mesh;
  std::tie(mesh.count[0], mesh.count[1], mesh.count[2]) =
      std::tie(pppm.nx_pppm, pppm.ny_pppm, pppm.nz_pppm);
  mesh.order = pppm.order;
  mesh.g = pppm.g_ewald;
  fuse::fit_mesh(mesh, fuse_box_frame(lmp), pppm.slab_volfactor);
  const double of_units = strength() * std::pow(fuse_charge_unit(lmp), 2);
  for (int row = 0; row < fuse::ANSWER_ROWS; row++)
    mesh.to_answer[row] = row < fuse::FORCE_ROWS ? of_units : 0.5 * of_units;
  constexpr int NO_Z_FORCE = 2;
  if (pppm.slabflag == NO_Z_FORCE) mesh.to_answer[fuse::ROW_F + 2] = 0.0;
  evaluation.ranks = comm->nprocs > 1 ? this : nullptr;
  tally = evaluation.tally;
  return true;
}

// Yeh and Berkowitz (J. Chem. Phys. 111, 3155, 1999), and for a net charge Ballenegger, Arnold and
// Cerda (J. Chem. Phys. 131, 094107, 2009).
void Core::take_moments(const double *moments, fuse::Evaluation &evaluation)
{
  double all[] = {moments[0], moments[1]};
  MPI_Allreduce(MPI_IN_PLACE, all, 2, MPI_DOUBLE, MPI_SUM, world);
  const double unit = fuse_charge_unit(lmp), *inv = evaluation.mesh.h_inv;
  dipole = unit * all[0];
  spread = unit * all[1];
  const double pull = -4.0 * MY_PI * inv[0] * inv[1] * inv[2] * strength() * unit;
  evaluation.mesh.slab_force = pull * dipole;
  evaluation.mesh.slab_stiffness = -pull * pppm.qsum;
}

void Core::finish(const double *totals, double volume)
{
  const double of_units = strength() * std::pow(fuse_charge_unit(lmp), 2), net = pppm.qsum;
  const double own = strength() * pppm.g_ewald / MathConst::MY_PIS;
  const double background =
      strength() * MathConst::MY_PI2 * net / (pppm.g_ewald * pppm.g_ewald * volume);
  const double slab = has_slab() ? strength() * 2.0 * MY_PI / volume : 0.0;
  const double moment_of_box = std::pow(domain->zprd * pppm.slab_volfactor, 2) / 12.0;

  for (int n = 0; n < 6 && pppm.vflag_global; n++)
    pppm.virial[n] = of_units * totals[fuse::SUM_VIRIAL + n];
  if (pppm.eflag_global) {
    pppm.energy = of_units * totals[fuse::SUM_ENERGY] - own * pppm.qsqsum - background * net;
    // Stock pppm/tip4p leaves the slab's term out of its energy, though not out of the atoms'.
    if (!pppm.tip4pflag)
      pppm.energy += slab * (dipole * dipole - net * spread - net * net * moment_of_box);
  }
  for (int i = 0; i < atom->nlocal && pppm.eflag_atom; i++) {
    const double q = atom->q[i], z = has_slab() ? atom->x[i][2] : 0.0;
    pppm.eatom[i] += q *
        (slab * (z * dipole - 0.5 * (spread + net * z * z) - net * moment_of_box) - own * q -
         background);
  }
}

void Core::add_up(void *values, std::size_t count, fuse::Precision precision)
{
  if (count > INT_MAX) throw std::runtime_error("the PPPM mesh has over 2^31 points");
  MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count),
                precision == fuse::Precision::Mixed ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, world);
}

std::optional<fuse::Brick> Core::brick() const
{
  // LAMMPS's transforms are complex, in double, and move the mesh several times. Up to here, it is
  // quicker for each rank to transform it all.
  constexpr int MOST_RANKS_WITH_WHOLE_MESH = 4;
  if (comm->nprocs <= MOST_RANKS_WITH_WHOLE_MESH || chosen->device() != "cpu") return {};
  return fuse::Brick{{pppm.nxlo_out, pppm.nylo_out, pppm.nzlo_out},
                     {pppm.nxhi_out - pppm.nxlo_out + 1, pppm.nyhi_out - pppm.nylo_out + 1,
                      pppm.nzhi_out - pppm.nzlo_out + 1}};
}

// A plug-in is not told the precision of LAMMPS's transforms when it is compiled.
template <class Action> void Core::with_brick(FFT_SCALAR ***stock_brick, Action action) const
{
  const auto start = [&](auto ***typed) {
    action(&typed[pppm.nzlo_out][pppm.nylo_out][pppm.nxlo_out]);
  };
  if (Info::has_fft_single_support())
    start(reinterpret_cast<float ***>(stock_brick));
  else
    start(reinterpret_cast<double ***>(stock_brick));
}

bool Core::fill_brick()
{
  if (!brick_charges) return false;
  with_brick(pppm.density_brick, [this](auto *density) {
    for (int n = 0; n < pppm.ngrid; n++) density[n] = pppm.delvolinv * brick_charges[n];
  });
  return true;
}

// The stock code on no atoms, with nothing to add to the mesh's own sums.
void Core::solve(const double *charges, double *results)
{
  prepare_stock();
  const FuseOverride from_engine(brick_charges, charges);
  const FuseOverride nlocal(atom->nlocal, 0), nghost(atom->nghost, 0), slab(pppm.slabflag, 0);
  const FuseOverride scale(pppm.scale, 1.0), unit(pppm.qqrd2e, 1.0), net(pppm.qsum, 0.0),
      squares(pppm.qsqsum, DBL_MIN);
  const bool sums = tally != fuse::Tally::None, per_atom = tally == fuse::Tally::PerAtom;
  stock.compute(sums * ENERGY_GLOBAL + per_atom * ENERGY_ATOM,
                sums * VIRIAL_PAIR + per_atom * VIRIAL_ATOM);
  results[fuse::SUM_ENERGY] = pppm.energy;
  std::copy_n(pppm.virial, 6, results + fuse::SUM_VIRIAL);
}

void Core::fetch(int row, double *field)
{
  FFT_SCALAR ***const bricks[] = {pppm.vdx_brick, pppm.vdy_brick, pppm.vdz_brick, pppm.u_brick,
                                  pppm.v0_brick,  pppm.v1_brick,  pppm.v2_brick,  pppm.v3_brick,
                                  pppm.v4_brick,  pppm.v5_brick};
  // The first three are gradients.
  with_brick(bricks[row], [&](const auto *values) {
    for (int n = 0; n < pppm.ngrid; n++) field[n] = row < fuse::FORCE_ROWS ? -values[n] : values[n];
  });
}

}    // namespace

std::unique_ptr<FusePPPM> FusePPPM::make(LAMMPS *lmp, PPPM &pppm, StockCode stock)
{
  return std::make_unique<Core>(lmp, pppm, std::move(stock));
}
