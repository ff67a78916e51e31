#include "pair_sph_iad.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "memory.h"
#include "modify.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

// A restart record is doubles. Its first is this number.
constexpr double RECORD_VERSION = 1.0;

}    // namespace

PairSPHIAD::PairSPHIAD(LAMMPS *lmp) : Pair(lmp)
{
  single_enable = 0;
  centroidstressflag = CENTROID_NOTAVAIL;
}

PairSPHIAD::~PairSPHIAD()
{
  if (!allocated) return;
  memory->destroy(setflag);
  memory->destroy(cutsq);
  memory->destroy(alpha);
}

void PairSPHIAD::allocate()
{
  const int n = atom->ntypes + 1;
  std::fill_n(memory->create(setflag, n, n, "pair:setflag")[0], n * n, 0);
  std::fill_n(memory->create(alpha, n, n, "pair:alpha")[0], n * n, 0.0);
  memory->create(cutsq, n, n, "pair:cutsq");
  gamma.assign(n, 0.0);
  allocated = 1;
}

void PairSPHIAD::compute(int, int)
{
  error->all(FLERR, "Pair style sph/iad is not set up");
}

void PairSPHIAD::settings(int narg, char **arg)
{
  if (narg != 1 && (narg != 3 || std::string(arg[1]) != "neighbors"))
    error->all(FLERR,
               "Pair style sph/iad takes the longest smoothing length, and then perhaps 'neighbors "
               "N' or 'neighbors none'");
  const double length = utils::numeric(FLERR, arg[0], false, lmp);
  if (!(length > 0.0))
    error->all(FLERR, "The longest smoothing length of pair style sph/iad must be positive");

  // -1 leaves the choice until the dimension is final.
  const bool fixed = narg == 3 && std::string(arg[2]) == "none";
  const double wanted = narg == 1 ? -1.0 : fixed ? 0.0 : utils::numeric(FLERR, arg[2], false, lmp);
  if (narg == 3 && !fixed && !(wanted > 0.0))
    error->all(FLERR, "The neighbors of pair style sph/iad must be a positive number, or none");
  longest = length;
  neighbors = wanted;
}

void PairSPHIAD::coeff(int narg, char **arg)
{
  if (narg != 4) error->all(FLERR, "The coefficients of pair style sph/iad are gamma and alpha");
  if (!allocated) allocate();
  int ilo, ihi, jlo, jhi;
  utils::bounds(FLERR, arg[0], 1, atom->ntypes, ilo, ihi, error);
  utils::bounds(FLERR, arg[1], 1, atom->ntypes, jlo, jhi, error);
  const double index = utils::numeric(FLERR, arg[2], false, lmp);
  const double viscosity = utils::numeric(FLERR, arg[3], false, lmp);
  if (!(index > 1.0) || !(viscosity >= 0.0))
    error->all(FLERR, "Pair style sph/iad needs gamma > 1 and alpha >= 0");
  if (ilo > jhi)
    error->all(FLERR, "The coefficients of pair style sph/iad are for no pair of types");

  for (int i = ilo; i <= ihi; i++)
    for (int j = std::max(i, jlo); j <= jhi; j++) {
      if (i == j) gamma[i] = index;
      alpha[i][j] = viscosity;
      setflag[i][j] = 1;
    }
  find_lengths();
}

int PairSPHIAD::find_lengths()
{
  int is_double, columns;
  if (atom->find_custom("sph_h", is_double, columns) < 0)
    modify->add_fix("sph_h all property/atom d_sph_h");
  const int index = atom->find_custom("sph_h", is_double, columns);
  if (index < 0 || !is_double || columns)
    error->all(FLERR, "Pair style sph/iad needs the property sph_h to be d_sph_h");
  return index;
}

void PairSPHIAD::init_style()
{
  const auto require = [this](bool met, const std::string &what) {
    if (!met) error->all(FLERR, "Pair style sph/iad {}", what);
  };
  require(fuse_has_fields(lmp), "needs atom style sph");
  require(force->mvv2e == 1.0 && force->ftm2v == 1.0, "needs units lj, si, cgs, micro or nano");
  require(!utils::strmatch(update->integrate_style, "^respa") && !lmp->kokkos,
          "needs run style verlet");
  require(fuse_flow_group(lmp) <= 0, "needs fix deform with remap v to be on group all");
  const std::string obstacle = fuse_pair_obstacle(lmp);
  require(obstacle.empty(), "cannot run, because " + obstacle);
  for (Pair *part : fuse_pair_parts(lmp))
    require(part == this || !dynamic_cast<PairSPHIAD *>(part),
            "can be only one part of a hybrid style");

  if (neighbors < 0.0) neighbors = domain->dimension == 3 ? 100.0 : 32.0;
  // A particle's own weight is that of 14 or 7 neighbors, and would shrink it without end.
  const int fewest = domain->dimension == 3 ? 20 : 10;
  require(neighbors == 0.0 || neighbors >= fewest,
          fmt::format("needs at least {} neighbors", fewest));
  find_lengths();
}

double PairSPHIAD::init_one(int i, int j)
{
  if (!setflag[i][i] || !setflag[j][j])
    error->all(FLERR, "Pair style sph/iad needs coefficients for type {} with itself",
               setflag[i][i] ? j : i);
  if (!setflag[i][j]) alpha[i][j] = 0.5 * (alpha[i][i] + alpha[j][j]);
  return 2.0 * longest;
}

// Only the first rank writes, and all ranks read.
void PairSPHIAD::transfer(FILE *file, bool reads, std::vector<double> &values)
{
  if (!reads) {
    fwrite(values.data(), sizeof(double), values.size(), file);
    return;
  }
  if (comm->me == 0)
    utils::sfread(FLERR, values.data(), sizeof(double), values.size(), file, nullptr, error);
  MPI_Bcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, 0, world);
}

void PairSPHIAD::write_restart_settings(FILE *file)
{
  std::vector<double> record{RECORD_VERSION, longest, neighbors};
  transfer(file, false, record);
}

void PairSPHIAD::read_restart_settings(FILE *file)
{
  std::vector<double> record(3);
  transfer(file, true, record);
  if (record[0] != RECORD_VERSION)
    error->all(FLERR, "The restart file has pair style sph/iad from a later FUSE");
  longest = record[1];
  neighbors = record[2];
}

// A pair that was never set has an alpha of -1.
void PairSPHIAD::write_restart(FILE *file)
{
  write_restart_settings(file);
  std::vector<double> record(gamma.begin() + 1, gamma.end());
  for (int i = 1; i <= atom->ntypes; i++)
    for (int j = i; j <= atom->ntypes; j++) record.push_back(setflag[i][j] ? alpha[i][j] : -1.0);
  transfer(file, false, record);
}

void PairSPHIAD::read_restart(FILE *file)
{
  read_restart_settings(file);
  allocate();
  const std::size_t n = atom->ntypes;
  std::vector<double> record(n + n * (n + 1) / 2);
  transfer(file, true, record);
  std::copy_n(record.begin(), n, gamma.begin() + 1);
  const double *next = record.data() + n;
  for (int i = 1; i <= atom->ntypes; i++)
    for (int j = i; j <= atom->ntypes; j++) {
      alpha[i][j] = *next++;
      setflag[i][j] = alpha[i][j] >= 0.0;
    }
}
