#include "fuse_fluid.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "fix_deform.h"
#include "force.h"
#include "fuse_audit.h"
#include "fuse_host_data.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "math_extra.h"
#include "modify.h"
#include "pair.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

template <class Test> const FuseFluid *find_fluid(LAMMPS *lmp, Test test)
{
  for (Pair *part : fuse_pair_parts(lmp)) {
    auto *ours = dynamic_cast<FusePair *>(part);
    const FuseFluid *fluid = ours ? ours->driver().fluid_style() : nullptr;
    if (fluid && test(*fluid)) return fluid;
  }
  return nullptr;
}

const FuseFluid *with_lengths(LAMMPS *lmp)
{
  return find_fluid(lmp, [](const FuseFluid &fluid) { return fluid.lengths() >= 0; });
}

int field_count(LAMMPS *lmp)
{
  return with_lengths(lmp) ? fuse::FIELDS : fuse_has_fields(lmp) ? fuse::FIELD_LENGTH : 0;
}

}    // namespace

fuse::FluidArgs FuseFluid::arguments(const FuseLayer &) const
{
  fuse::FluidArgs args{};
  args.shears = domain->deform_vremap;
  if (args.shears) MathExtra::multiply_shape_shape(domain->h_rate, domain->h_inv, args.flow);
  std::copy_n(domain->boxlo, 3, args.origin);
  if (is(fuse::FLUID_NOISY)) args.id_column = field_count(lmp);
  return args;
}

fuse::Columns LAMMPS_NS::fuse_fields(LAMMPS *lmp)
{
  Atom *const atom = lmp->atom;
  fuse::Columns columns;
  // LAMMPS's arrays move as they grow.
  const auto add = [&](auto start, std::size_t step) {
    columns.sources.emplace_back([=](int first, int count, double *out) {
      for (int n = 0; n < count; n++) out[n] = start()[(first + n) * step];
    });
    columns.sinks.emplace_back([=](int first, int count, const double *values) {
      for (int n = 0; n < count; n++) start()[(first + n) * step] = values[n];
    });
  };
  if (fuse_has_fields(lmp)) {
    for (double *Atom::*field : {&Atom::desph, &Atom::drho, &Atom::esph, &Atom::rho})
      add([=] { return atom->*field; }, 1);
    for (int k = 0; k < 3; k++) add([=] { return atom->vest[0] + k; }, 3);
  }
  if (const FuseFluid *fluid = with_lengths(lmp))
    add([=, index = fluid->lengths()] { return atom->dvector[index]; }, 1);
  columns.sources.resize(field_count(lmp));

  if (find_fluid(lmp, [](const FuseFluid &fluid) { return fluid.is(fuse::FLUID_NOISY); }))
    columns.sources.emplace_back(
        [=](int first, int count, double *out) { std::copy_n(atom->tag + first, count, out); });
  return columns;
}

void LAMMPS_NS::fuse_upload_columns(const fuse::Columns &columns, std::uint64_t set, int nlocal,
                                    fuse::Engine &engine)
{
  std::vector<double> values(columns.count() ? nlocal : 0);
  for (int c = 0; c < columns.count(); c++) {
    if (!(set >> c & 1) || !columns.sources[c]) continue;
    columns.sources[c](0, nlocal, values.data());
    engine.upload(fuse::Field::column(c), values.data());
  }
}

void LAMMPS_NS::fuse_download_fields(const fuse::Columns &columns, std::uint64_t set, int nlocal,
                                     fuse::Engine &engine)
{
  std::vector<double> values(columns.sinks.empty() ? 0 : nlocal);
  for (int c = 0; c < static_cast<int>(columns.sinks.size()); c++) {
    if (!(set >> c & 1)) continue;
    engine.download_column(c, values.data());
    columns.sinks[c](0, nlocal, values.data());
  }
}

void LAMMPS_NS::fuse_upload_fluid(const FuseFluid &fluid, LAMMPS *lmp, fuse::Engine &engine)
{
  const fuse::Columns columns = fuse_fields(lmp);
  Atom *const atom = lmp->atom;
  engine.take_charge(columns.count(), -1);
  if (fluid.is(fuse::FLUID_NOISY)) {
    engine.upload(fuse::VELOCITY, fuse_flat(atom->v));
    return fuse_upload_columns(columns, 1U << (columns.count() - 1), atom->nlocal, engine);
  }
  fuse_upload_masses(atom, engine);
  fuse_upload_columns(columns, fluid.reads(), atom->nlocal, engine);
}

// Domain learns of it only after the pair style's init().
int LAMMPS_NS::fuse_flow_group(const LAMMPS *lmp)
{
  for (const Fix *fix : lmp->modify->get_fix_list())
    if (const auto *deform = dynamic_cast<const FixDeform *>(fix);
        deform && deform->remapflag == Domain::V_REMAP)
      return fix->igroup;
  return -1;
}

std::string LAMMPS_NS::fuse_fields_obstacle(LAMMPS *lmp)
{
  // Such a loop is what clears the rates in each step.
  const auto has_rates = [](const FuseFluid &fluid) {
    return (fluid.writes() & fuse::WITH_RATES) != 0;
  };
  return fuse_has_fields(lmp) && !find_fluid(lmp, has_rates)
      ? "no fused pair style gives the SPH particles their rates"
      : "";
}

bool LAMMPS_NS::fuse_ghosts_start_stale(LAMMPS *lmp)
{
  const Atom *atom = lmp->atom;
  const Force *force = lmp->force;
  const bool has_ghosts = lmp->comm->nprocs > 1 ||
      std::count(lmp->domain->periodicity, lmp->domain->periodicity + lmp->domain->dimension, 1);
  const auto is_named = [&](const char *pattern) {
    const std::vector<Pair *> parts = fuse_pair_parts(lmp);
    return std::any_of(parts.begin(), parts.end(), [&](Pair *part) {
      return utils::strmatch(const_cast<Force *>(force)->pair_match_ptr(part), pattern);
    });
  };
  if (!fuse_has_fields(lmp) || !has_ghosts || lmp->update->whichflag != 1 ||
      !utils::strmatch(lmp->update->integrate_style, "^verlet") || is_named("^sph/iad") ||
      !(is_named("^sph/taitwater") || is_named("^sph/idealgas")))
    return false;

  int groupbits = 0;
  for (const Fix *fix : lmp->modify->get_fix_list())
    if (fuse_class_name(*fix) == "FixSPH") groupbits |= fix->groupbit;
  double mine[2] = {}, all[2];
  for (int i = 0; i < atom->nlocal; i++) {
    if (!(atom->mask[i] & groupbits)) continue;
    mine[0] += MathExtra::distsq3(atom->vest[i], atom->v[i]);
    mine[1] += MathExtra::lensq3(atom->v[i]);
  }
  MPI_Allreduce(mine, all, 2, MPI_DOUBLE, MPI_SUM, lmp->world);
  // What an earlier run leaves behind acts on few pairs for half a step, and is lost in float.
  const double negligible = FuseSession::of(lmp)->settings.precision == "mixed" ? 1e-2 : 0.0;
  return all[0] > negligible * negligible * all[1];
}
