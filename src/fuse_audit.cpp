#include "fuse_audit.h"

#include "atom.h"
#include "comm.h"
#include "compute_ke.h"
#include "compute_pe.h"
#include "compute_pressure.h"
#include "compute_temp.h"
#include "domain.h"
#include "error.h"
#include "fix_nve_fuse.h"
#include "fix_property_atom.h"
#include "fix_store_atom.h"
#include "force.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "modify.h"
#include "neighbor.h"
#include "output.h"
#include "pair.h"
#include "pass.h"
#include "respa.h"
#include "thermo.h"
#include "update.h"

#include <algorithm>
#include <typeinfo>

using namespace LAMMPS_NS;

namespace {

template <class... Classes, class Base> bool is_exactly(const Base *object)
{
  return ((typeid(*object) == typeid(Classes)) || ...);
}

}    // namespace

bool LAMMPS_NS::fuse_is_nve(const Fix *fix)
{
  return is_exactly<FixNVE, FixNVEFuse>(fix);
}

std::string LAMMPS_NS::fuse_pair_obstacle(LAMMPS *lmp)
{
  const auto *respa = dynamic_cast<const Respa *>(lmp->update->integrate);
  if (respa && respa->level_inner >= 0) return "rRESPA splits the pair force by distance";
  if (lmp->neighbor->includegroup) return "neigh_modify include is set";
  // Monte Carlo fixes add a rule of their own later, and an atom has 32 bits for rules.
  if (std::max(lmp->neighbor->nex_group, lmp->neighbor->nex_mol) > 16)
    return "there are over 16 neigh_modify exclude rules of one kind";
  if (utils::strmatch(lmp->force->pair_style, "^hybrid/molecular"))
    return "it is part of hybrid/molecular";
  for (const Compute *compute : lmp->modify->get_compute_list())
    if (utils::strmatch(compute->style, "/tally"))
      return fmt::format("compute {} has to see every pair", compute->id);
  if (lmp->force->bond_match("bpm/spring") || lmp->force->bond_match("bpm/rotational") ||
      !lmp->modify->get_fix_by_style("UPDATE_SPECIAL_BONDS").empty())
    return "BPM bonds edit the neighbor lists";
  return {};
}

std::vector<std::string> LAMMPS_NS::fuse_stock_forces(LAMMPS *lmp)
{
  const Force *force = lmp->force;
  std::vector<std::string> found;
  const auto add = [&](const void *style, const char *kind, const char *name) {
    if (style) found.push_back(fmt::format("{} style {} is stock code", kind, name));
  };
  if (!dynamic_cast<FusePair *>(force->pair)) add(force->pair, "pair", force->pair_style);
  const std::string obstacle = force->pair ? fuse_pair_obstacle(lmp) : "";
  if (!obstacle.empty() && !FuseSession::of(lmp)->drivers.empty())
    found.push_back("the stock pair style runs, because " + obstacle);
  add(force->bond, "bond", force->bond_style);
  add(force->angle, "angle", force->angle_style);
  add(force->dihedral, "dihedral", force->dihedral_style);
  add(force->improper, "improper", force->improper_style);
  add(force->kspace, "kspace", force->kspace_style);
  return found;
}

std::vector<std::string> LAMMPS_NS::fuse_residency_obstacles(LAMMPS *lmp)
{
  std::vector<std::string> found = fuse_stock_forces(lmp);
  if (!lmp->force->pair) found.emplace_back("there is no pair style");
  if (lmp->force->pair && !lmp->force->pair->compute_flag)
    found.emplace_back("pair_modify compute is no");
  if (lmp->comm->nprocs > 1) found.emplace_back("the run has more than one MPI rank");
  if (lmp->domain->triclinic && lmp->domain->nonperiodic == 2)
    found.emplace_back("the box is both tilted and shrink-wrapped");
  int integrators = 0;
  for (const Fix *fix : lmp->modify->get_fix_list()) {
    integrators += fuse_is_nve(fix);
    // The last two only hold values in the host's order, which a resident run leaves alone.
    if (!fuse_is_nve(fix) && !is_exactly<FixStoreAtom, FixPropertyAtom>(fix))
      found.push_back(fmt::format("fix {} ({}) is stock code", fix->id, fix->style));
  }
  if (3 * integrators > fuse::Pass::MAX_STAGES)
    found.emplace_back("there are too many fixes for one pass");
  return found;
}

bool LAMMPS_NS::fuse_thermo_is_plain(LAMMPS *lmp)
{
  // thermo_modify can put any compute behind a plain column.
  for (const Compute *compute : lmp->modify->get_compute_list())
    if (!is_exactly<ComputeTemp, ComputePE, ComputePressure, ComputeKE>(compute)) return false;
  static const std::vector<std::string> PLAIN = utils::split_words(
      "Step Elapsed Dt Time CPU T/CPU S/CPU CPULeft Atoms Temp Press PotEng KinEng TotEng E_vdwl "
      "E_coul E_pair E_bond E_angle E_dihed E_impro E_mol E_long E_tail Enthalpy Ecouple Econserve "
      "Volume Density Lx Ly Lz Pxx Pyy Pzz Pxy Pxz Pyz Nbuild Ndanger");
  const std::vector<std::string> &columns = lmp->output->thermo->get_keywords();
  return !lmp->output->var_thermo &&
      std::all_of(columns.begin(), columns.end(), [](const std::string &column) {
        return std::find(PLAIN.begin(), PLAIN.end(), column) != PLAIN.end();
      });
}

void LAMMPS_NS::fuse_enforce_strict(const FuseSession &session, LAMMPS *lmp)
{
  if (session.settings.strict == "no" || session.obstacles.empty()) return;
  std::string reasons;
  for (const std::string &obstacle : session.obstacles)
    reasons += (reasons.empty() ? "" : "; ") + obstacle;
  lmp->error->all(FLERR, "FUSE is set to strict, but {}", reasons);
}
