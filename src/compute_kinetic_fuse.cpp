#include "compute_kinetic_fuse.h"

#include "error.h"
#include "force.h"
#include "fuse_session.h"
#include "group.h"
#include "modify.h"
#include "stages/fuse_stage_queue.h"
#include "update.h"

using namespace LAMMPS_NS;

// LAMMPS makes the thermo computes before a plug-in is loaded, and fixes make their own. Many
// classes keep pointers to them, so the new object takes the old one's address.
void LAMMPS_NS::fuse_remake_computes(LAMMPS *lmp, const std::type_info &stock,
                                     FuseComputeMaker make)
{
  for (Compute *compute : lmp->modify->get_compute_list()) {
    if (typeid(*compute) != stock || !lmp->group->names[compute->igroup]) continue;
    std::string id = compute->id, group = lmp->group->names[compute->igroup],
                style = compute->style;
    const auto modified = std::pair(compute->extra_dof, compute->dynamic_user);
    char *words[] = {id.data(), group.data(), style.data()};
    compute->~Compute();
    Compute *fused = make(compute, lmp, 3, words);
    std::tie(fused->extra_dof, fused->dynamic_user) = modified;
  }
}

void LAMMPS_NS::fuse_upgrade_computes(LAMMPS *lmp)
{
  fuse_upgrade_each<ComputeTemp, ComputeTempFuse>(lmp);
  fuse_upgrade_each<ComputeKE, ComputeKEFuse>(lmp);
}

bool LAMMPS_NS::fuse_scalar_from_pass(ComputeTemp &compute)
{
  FuseStageQueue *queue = FuseSession::of(compute.lmp)->queue;
  if (!queue) return false;
  compute.invoked_scalar = compute.update->ntimestep;
  const auto tensor = queue->kinetic(compute.groupbit);
  if (compute.dynamic) compute.dof_compute();
  if (compute.dof < 0.0 && compute.natoms_temp > 0.0)
    compute.error->all(FLERR, "Temperature compute degrees of freedom < 0");
  compute.scalar = compute.tfactor * (tensor[0] + tensor[1] + tensor[2]);
  return true;
}

bool LAMMPS_NS::fuse_vector_from_pass(ComputeTemp &compute)
{
  FuseStageQueue *queue = FuseSession::of(compute.lmp)->queue;
  if (!queue) return false;
  compute.invoked_vector = compute.update->ntimestep;
  const auto tensor = queue->kinetic(compute.groupbit);
  for (int n = 0; n < 6; n++) compute.vector[n] = compute.force->mvv2e * tensor[n];
  return true;
}

double ComputeTempFuse::compute_scalar()
{
  return fuse_scalar_from_pass(*this) ? scalar : ComputeTemp::compute_scalar();
}

void ComputeTempFuse::compute_vector()
{
  if (!fuse_vector_from_pass(*this)) ComputeTemp::compute_vector();
}

double ComputeKEFuse::compute_scalar()
{
  FuseStageQueue *queue = FuseSession::of(lmp)->queue;
  if (!queue) return ComputeKE::compute_scalar();
  invoked_scalar = update->ntimestep;
  const auto tensor = queue->kinetic(groupbit);
  return scalar = 0.5 * force->mvv2e * (tensor[0] + tensor[1] + tensor[2]);
}
