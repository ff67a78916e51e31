#include "fuse_check.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "comm.h"
#include "dihedral.h"
#include "domain.h"
#include "fix.h"
#include "force.h"
#include "fuse_family.h"
#include "fuse_host_data.h"
#include "fuse_mesh.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "improper.h"
#include "info.h"
#include "kspace.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"
#include "verlet_fuse.h"

#include <algorithm>
#include <cmath>
#include <deque>

using namespace LAMMPS_NS;

namespace {

// Each variable is in it once, so the order in which they are set back does not matter.
using Overrides = std::deque<FuseOverride<int>>;

bool is_fused(Pair *part)
{
  auto *ours = dynamic_cast<FusePair *>(part);
  return ours && ours->driver().is_fused();
}

std::vector<double> rows_of(double **array, int count)
{
  return {fuse_flat(array), fuse_flat(array) + 3 * static_cast<std::size_t>(count)};
}

// Of forces, energy and virial; see doc/fuse_accuracy.rst.
constexpr std::array MIXED_BOUNDS{1e-5, 1e-6, 1e-5}, DOUBLE_BOUNDS{5e-12, 5e-12, 5e-12};

}    // namespace

// While it lives, each fused style runs the code of its stock parent.
class FuseCheck::StockCode {
 public:
  explicit StockCode(FuseCheck &check) : chosen(check.session.runs_stock_code, true)
  {
    // Hybrid bonded styles and TIP4P renew what they keep only right after a rebuild.
    settings.emplace_back(check.neighbor->ago, 0);
    if (Pair *pair = check.force->pair)
      settings.emplace_back(pair->no_virial_fdotr_compute,
                            !FuseDriver::stock_sums_x_times_f(check.lmp));
    for (Pair *part : fuse_pair_parts(check.lmp)) settings.emplace_back(part->ncoultablebits, 0);
  }

 private:
  const FuseOverride<bool> chosen;
  Overrides settings;
};

FuseCheck::FuseCheck(LAMMPS *lmp, VerletFuse &verlet, FuseSession &session) :
    Pointers(lmp), verlet(verlet), session(session)
{
  // sph/iad has no stock code.
  if (!session.check_period || force->pair_match("^sph/iad", 0)) return;
  const std::vector<Pair *> parts = fuse_pair_parts(lmp);
  if (std::any_of(parts.begin(), parts.end(), is_fused) && force->pair->compute_flag)
    styles.emplace_back(force->pair);
  for (const auto &family : FuseFamily::all(lmp))
    if (family->has_fused_style()) styles.push_back(family->styles().front());
  if (FuseMesh::of(lmp) && force->kspace->compute_flag) styles.emplace_back(force->kspace);
}

bool FuseCheck::is_due() const
{
  return !styles.empty() && update->ntimestep % session.check_period == 0;
}

void FuseCheck::on_host(int eflag, int vflag, double stretch)
{
  // A stock style can have a history, or random numbers, which must not advance.
  Overrides idle;
  for (Pair *part : fuse_pair_parts(lmp))
    if (!is_fused(part)) idle.emplace_back(part->compute_flag, 0);
  const std::vector<double> x = rows_of(atom->x, atom->nlocal + atom->nghost);
  for (std::size_t n = 0; n < x.size(); n++) atom->x[0][n] += stretch * x[n];

  const FuseOverride clears(verlet.external_force_clear, 0);
  verlet.force_clear();
  // Bonded styles can add to the pair style's results.
  if (force->pair && !std::holds_alternative<Pair *>(styles.front()))
    fuse_start_tallies(force->pair, eflag, vflag);
  for (const FuseStyle &style : styles)
    std::visit(
        [&](auto *stock) {
          if constexpr (!std::is_same_v<decltype(stock), Fix *>)
            if (eflag != ENERGY_ATOM || std::is_same_v<decltype(stock), Pair *>)
              stock->compute(eflag, vflag);
        },
        style);
  if (force->newton) comm->reverse_comm();
  std::copy(x.begin(), x.end(), fuse_flat(atom->x));
}

std::vector<double> FuseCheck::forces() const
{
  return rows_of(atom->f, atom->nlocal);
}

FuseCheck::Totals FuseCheck::totals() const
{
  FuseStyles all = styles;
  if (force->pair && !std::holds_alternative<Pair *>(all.front())) all.emplace_back(force->pair);
  Totals sum;
  for (const FuseStyle &style : all) {
    const FuseTallies tallies(style);
    double values[8] = {tallies.energy ? *tallies.energy : 0.0,
                        tallies.coulomb ? *tallies.coulomb : 0.0};
    std::visit([&](auto *stock) { std::copy_n(stock->virial, 6, values + 2); }, style);
    // A k-space style has summed its own.
    if (!std::holds_alternative<KSpace *>(style))
      MPI_Allreduce(MPI_IN_PLACE, values, 8, MPI_DOUBLE, MPI_SUM, world);
    sum.energy += values[0] + values[1];
    sum.energy_terms += std::abs(values[0]) + std::abs(values[1]);
    for (int n = 0; n < 6; n++) sum.virial[n] += values[2 + n];
  }
  return sum;
}

std::vector<FuseCheck::Share> FuseCheck::shares(double stretch)
{
  std::vector<Share> found(atom->nlocal);
  if (!std::holds_alternative<Pair *>(styles.front())) return found;
  on_host(ENERGY_ATOM, VIRIAL_ATOM, stretch);

  // The ghosts' parts go home as forces do.
  const Pair &pair = *force->pair;
  for (int i = 0; i < atom->nlocal + atom->nghost; i++) {
    const bool has_part = i < atom->nlocal || force->newton;
    atom->f[i][0] = has_part ? pair.eatom[i] : 0.0;
    atom->f[i][1] = has_part ? pair.vatom[i][0] + pair.vatom[i][1] + pair.vatom[i][2] : 0.0;
  }
  if (force->newton) comm->reverse_comm();
  for (int i = 0; i < atom->nlocal; i++) found[i] = {atom->f[i][0], atom->f[i][1]};
  return found;
}

// A pair that is within rounding of a cutoff may rightly count in one code and not in the other.
// This is what such pairs would add. The weights cancel whatever is smooth in the distances.
std::vector<FuseCheck::Share> FuseCheck::jumps()
{
  constexpr double ROUNDING = 5e-7;
  std::vector<Share> sum(atom->nlocal);
  for (const auto &[times, weight] : {std::pair{1, 2}, {-1, -2}, {2, -1}, {-2, 1}}) {
    const std::vector<Share> stretched = shares(times * ROUNDING);
    for (int i = 0; i < atom->nlocal; i++) {
      sum[i].energy += weight * stretched[i].energy;
      sum[i].virial_trace += weight * stretched[i].virial_trace;
    }
  }
  return sum;
}

double FuseCheck::spacing() const
{
  const double volume = domain->xprd * domain->yprd * (domain->dimension == 3 ? domain->zprd : 1.0);
  const double mean = std::pow(volume / static_cast<double>(std::max<bigint>(atom->natoms, 1)),
                               1.0 / domain->dimension);
  // In a mostly empty box, the atoms are closer than that.
  const double cutoff = force->pair ? force->pair->cutforce : 0.0;
  return cutoff > 0.0 ? std::min(mean, 0.5 * cutoff) : mean;
}

FuseCheck::Differences FuseCheck::differences(const Answers &ours, const Answers &stock,
                                              const std::vector<Share> &sizes,
                                              const std::vector<Share> &jumps) const
{
  const double atoms = static_cast<double>(std::max<bigint>(atom->natoms, 1));
  double squares = 0.0;
  for (const Share &size : sizes)
    squares += std::pow(size.energy, 2) + std::pow(size.virial_trace / 3.0, 2);
  MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, world);
  // The forces of a crystal cancel, and its energy and stress can too. Rounding goes by their terms.
  const double thermal = force->boltz * (std::string(update->unit_style) == "lj" ? 1.0 : 300.0);
  const double energy =
      std::max({std::sqrt(squares / atoms), stock.totals.energy_terms / atoms, thermal});

  enum { ERRORS, SQUARES, ENERGY_JUMPS, VIRIAL_JUMPS, SUMS };
  double sums[SUMS] = {};
  for (std::size_t i = 0; i < sizes.size(); i++) {
    constexpr double SMOOTH = 1e-9;
    const Share jump = jumps.empty() ? Share{} : jumps[i];
    const bool on_a_cutoff = std::abs(jump.virial_trace) > SMOOTH * energy;
    for (std::size_t n = 3 * i; n < 3 * i + 3; n++) {
      sums[ERRORS] += on_a_cutoff ? 0.0 : std::pow(ours.forces[n] - stock.forces[n], 2);
      sums[SQUARES] += std::pow(stock.forces[n], 2);
    }
    sums[ENERGY_JUMPS] += std::abs(jump.energy);
    sums[VIRIAL_JUMPS] += std::abs(jump.virial_trace);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_DOUBLE, MPI_SUM, world);

  const auto past = [](double a, double b, double allowed) {
    return std::max(std::abs(a - b) - allowed, 0.0);
  };
  double virial_errors = 0.0, virial = atoms * energy;
  for (int n = 0; n < 6; n++) {
    virial_errors +=
        std::pow(past(ours.totals.virial[n], stock.totals.virial[n], sums[VIRIAL_JUMPS]), 2);
    virial = std::max(virial, std::abs(stock.totals.virial[n]));
  }
  return {std::sqrt(sums[ERRORS] /
                    std::max(sums[SQUARES], 3.0 * atoms * std::pow(energy / spacing(), 2))),
          past(ours.totals.energy, stock.totals.energy, sums[ENERGY_JUMPS]) / (atoms * energy),
          std::sqrt(virial_errors / 6.0) / virial};
}

void FuseCheck::compare(const Evaluate &in_engine)
{
  // DPD's noise goes with the inverse root of the time step, in either code.
  const FuseOverride no_noise(update->dt, HUGE_VAL);
  const auto fused = [&](int eflag, int vflag) {
    if (in_engine) return in_engine(eflag, vflag);
    const FuseOverride own(session.in_own_evaluation, true);
    on_host(eflag, vflag);
  };
  // Steps with no tallies have kernels of their own, and are the usual ones.
  Answers ours;
  fused(0, 0);
  ours.forces = forces();
  fused(ENERGY_GLOBAL, verlet.virial_style);
  ours.totals = totals();

  const StockCode stock_code(*this);
  const auto stock_answers = [this](double stretch) {
    on_host(ENERGY_GLOBAL, verlet.virial_style, stretch);
    return Answers{forces(), totals()};
  };
  const Answers stock = stock_answers(0.0);
  const std::vector<Share> sizes = shares(0.0);

  const bool has_floats =
      session.settings.precision == "mixed" || (force->kspace && Info::has_fft_single_support());
  Differences bound = has_floats ? MIXED_BOUNDS : DOUBLE_BOUNDS;
  // Stock's opls limits the sine of a dihedral to 1e-5, and is inexact where one is flatter.
  if (force->dihedral_match("opls") || force->dihedral_match("opls/fuse"))
    bound[FORCES] = bound[VIRIAL] = MIXED_BOUNDS[FORCES];
  const auto is_within = [&](const Differences &found) {
    return std::equal(found.begin(), found.end(), bound.begin(), std::less_equal<>());
  };
  Differences found = differences(ours, stock, sizes, {});
  if (!is_within(found)) {
    const std::vector<Share> at_cutoffs = jumps();
    found = differences(ours, stock, sizes, at_cutoffs);
    // Stock itself rounds more far from the origin, and at angles that are nearly straight.
    const Differences own = differences(stock_answers(1e-15), stock, sizes, at_cutoffs);
    for (int n = 0; n < QUANTITIES; n++) bound[n] += 10.0 * own[n];
  }
  if (!is_within(found))
    error->all(FLERR,
               "FUSE differs from the stock styles on step {}: by {:.1e} in forces, {:.1e} in "
               "energy and {:.1e} in virial, where the bounds are {:.0e}, {:.0e} and {:.0e}",
               update->ntimestep, found[FORCES], found[ENERGY], found[VIRIAL], bound[FORCES],
               bound[ENERGY], bound[VIRIAL]);
  count++;
  for (int n = 0; n < QUANTITIES; n++) largest[n] = std::max(largest[n], found[n]);
}

std::string FuseCheck::describe() const
{
  if (!count) return {};
  return fmt::format("{} steps differed from stock by at most {:.1e} in forces, {:.1e} in energy "
                     "and {:.1e} in virial",
                     count, largest[FORCES], largest[ENERGY], largest[VIRIAL]);
}
