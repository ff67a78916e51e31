#include "compute_kinetic_fuse.h"

#include "error.h"
#include "force.h"
#include "fuse_session.h"
#include "group.h"
#include "modify.h"
#include "stages/fuse_stage_queue.h"
#include "update.h"

#include <new>
#include <typeinfo>

using namespace LAMMPS_NS;

namespace {

// LAMMPS makes the thermo computes before a plug-in is loaded, and fixes make their own. Many
// classes keep pointers to them, so the new object takes the old one's address.
template <class Stock, class Fused> void upgrade(Compute *compute, LAMMPS *lmp)
{
  static_assert(sizeof(Stock) == sizeof(Fused));
  if (typeid(*compute) != typeid(Stock) || !lmp->group->names[compute->igroup]) return;
  std::string id = compute->id, group = lmp->group->names[compute->igroup], style = compute->style;
  const auto modified = std::pair(compute->extra_dof, compute->dynamic_user);
  char *words[] = {id.data(), group.data(), style.data()};
  compute->~Compute();
  Compute *fused = new (compute) Fused(lmp, 3, words);
  std::tie(fused->extra_dof, fused->dynamic_user) = modified;
}

}    // namespace

void LAMMPS_NS::fuse_upgrade_computes(LAMMPS *lmp)
{
  for (Compute *compute : lmp->modify->get_compute_list()) {
    upgrade<ComputeTemp, ComputeTempFuse>(compute, lmp);
    upgrade<ComputeKE, ComputeKEFuse>(compute, lmp);
  }
}

double ComputeTempFuse::compute_scalar()
{
  FuseStageQueue *queue = FuseSession::of(lmp)->queue;
  if (!queue) return ComputeTemp::compute_scalar();
  invoked_scalar = update->ntimestep;
  const auto tensor = queue->kinetic(groupbit);
  if (dynamic) dof_compute();
  if (dof < 0.0 && natoms_temp > 0.0)
    error->all(FLERR, "Temperature compute degrees of freedom < 0");
  return scalar = tfactor * (tensor[0] + tensor[1] + tensor[2]);
}

void ComputeTempFuse::compute_vector()
{
  FuseStageQueue *queue = FuseSession::of(lmp)->queue;
  if (!queue) return ComputeTemp::compute_vector();
  invoked_vector = update->ntimestep;
  const auto tensor = queue->kinetic(groupbit);
  for (int n = 0; n < 6; n++) vector[n] = force->mvv2e * tensor[n];
}

double ComputeKEFuse::compute_scalar()
{
  FuseStageQueue *queue = FuseSession::of(lmp)->queue;
  if (!queue) return ComputeKE::compute_scalar();
  invoked_scalar = update->ntimestep;
  const auto tensor = queue->kinetic(groupbit);
  return scalar = 0.5 * force->mvv2e * (tensor[0] + tensor[1] + tensor[2]);
}
