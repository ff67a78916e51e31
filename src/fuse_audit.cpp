#include "fuse_audit.h"

#include "atom.h"
#include "atom_vec.h"
#include "comm.h"
#include "compute.h"
#include "error.h"
#include "fix.h"
#include "fix_balance.h"
#include "force.h"
#include "fuse_family.h"
#include "fuse_fluid.h"
#include "fuse_layers.h"
#include "fuse_mesh.h"
#include "fuse_pair.h"
#include "fuse_session.h"
#include "fuse_versions.h"
#include "fuse_views.h"
#include "kspace.h"
#include "modify.h"
#include "neigh_request.h"
#include "neighbor.h"
#include "output.h"
#include "pair.h"
#include "respa.h"
#include "stages/fuse_stages.h"
#include "update.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

using namespace LAMMPS_NS;

FuseWords::FuseWords(const char *spaced)
{
  for (const std::string &word : utils::split_words(spaced)) words.insert(word);
}

std::string LAMMPS_NS::fuse_class_name(const std::type_info &type)
{
  const std::unique_ptr<char, void (*)(void *)> readable(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = readable ? readable.get() : "";
  const std::string space = "LAMMPS_NS::", wrapper = space + "FusedFix<";
  if (name.rfind(wrapper, 0) == 0)
    name = name.substr(wrapper.size(), name.size() - wrapper.size() - 1);
  return name.rfind(space, 0) == 0 ? fuse_without_kokkos(name.substr(space.size())) : "";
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
  // The virial then depends on which ghosts take a force.
  if (fuse_scales_by_atom(lmp)) return "hybrid/scaled has a scale for each atom";
  for (const Compute *compute : lmp->modify->get_compute_list())
    if (utils::strmatch(compute->style, "/tally"))
      return fmt::format("compute {} has to see every pair", compute->id);
  for (const Dump *dump : lmp->output->get_dump_list())
    if (FuseWords("DumpImage DumpMovie").has(fuse_class_name(*dump)) &&
        fuse_finds_bonds(static_cast<const DumpImage &>(*dump)))
      return fmt::format("dump {} finds bonds in LAMMPS's neighbor list", dump->id);
  if (lmp->force->bond_match("bpm/spring") || lmp->force->bond_match("bpm/rotational") ||
      lmp->force->bond_match("bpm/spring/plastic") ||
      !lmp->modify->get_fix_by_style("UPDATE_SPECIAL_BONDS").empty())
    return "BPM bonds edit the neighbor lists";
  return {};
}

bool LAMMPS_NS::fuse_runs_without_pairs(LAMMPS *lmp)
{
  const Pair *pair = lmp->force->pair;
  if (pair && fuse_class_name(*pair) != "PairZero") return false;
  const auto families = FuseFamily::all(lmp);
  return std::any_of(families.begin(), families.end(),
                     [](const auto &family) { return family->has_fused_style(); });
}

std::vector<std::string> LAMMPS_NS::fuse_stock_forces(LAMMPS *lmp)
{
  const Force *force = lmp->force;
  std::vector<std::string> found;
  if (!fuse_runs_without_pairs(lmp)) found = fuse_stock_parts(lmp);
  for (const auto &family : FuseFamily::all(lmp))
    if (std::string why = family->stock_code(); !why.empty()) found.push_back(std::move(why));
  if (force->kspace && !FuseMesh::of(lmp)) {
    auto *ours = dynamic_cast<FuseMeshStyle *>(force->kspace);
    found.push_back(fmt::format("kspace style {} is stock code{}", force->kspace_style,
                                ours ? ", because " + ours->mesh().obstacle() : ""));
  }
  return found;
}

std::vector<std::string> LAMMPS_NS::fuse_residency_obstacles(LAMMPS *lmp)
{
  const Force *force = lmp->force;
  std::vector<std::string> found = fuse_stock_forces(lmp);
  if (!force->pair && !fuse_runs_without_pairs(lmp)) found.emplace_back("there is no pair style");
  for (const std::string &why : {fuse_hybrid_obstacle(lmp), fuse_fields_obstacle(lmp)})
    if (!why.empty()) found.push_back(why);
  if (force->pair && !force->pair->compute_flag) found.emplace_back("pair_modify compute is no");
  if (force->kspace && !force->kspace->compute_flag)
    found.emplace_back("kspace_modify compute is no");
  if (!FuseFamily::all(lmp).empty()) {
    if (lmp->atom->molecular == Atom::TEMPLATE)
      found.emplace_back("the topology is in molecule templates");
    for (const Compute *compute : lmp->modify->get_compute_by_style("^centroid/stress/atom"))
      found.push_back(fmt::format("compute {} needs the stock code of bonded styles", compute->id));
  }
  if (lmp->comm->nprocs > 1 && lmp->comm->layout == Comm::LAYOUT_TILED)
    found.emplace_back("the sub-domains are tiles, not a grid");
  return found;
}

int LAMMPS_NS::fuse_lists_in_use(const FuseSession &session, const LAMMPS *lmp)
{
  const Neighbor *neighbor = lmp->neighbor;
  const bool all_idle =
      std::all_of(neighbor->old_requests, neighbor->old_requests + neighbor->old_nrequest,
                  [](const NeighRequest *request) {
                    auto *ours = request->pair
                        ? dynamic_cast<FusePair *>(static_cast<Pair *>(request->requestor))
                        : nullptr;
                    return ours && ours->driver().computes();
                  });
  return all_idle && !session.check_period ? 0 : neighbor->npair_perpetual;
}

bool LAMMPS_NS::fuse_has_stages(const Fix *fix)
{
  return fuse_stage_makers().count(fuse_class_name(*fix)) != 0;
}

bool LAMMPS_NS::fuse_is_passive(const Fix *fix)
{
  static const FuseWords PASSIVE("FixFuse FixStoreAtom FixStoreGlobal FixPropertyAtom FixDummy");
  return PASSIVE.has(fuse_class_name(*fix));
}

bool LAMMPS_NS::fuse_changes_population(const Fix *fix)
{
  static const FuseWords BOTH("FixDeposit FixEvaporate");
  return BOTH.has(fuse_class_name(*fix));
}

bool LAMMPS_NS::fuse_only_balances(const Fix *fix, const LAMMPS *lmp)
{
  // Weights can need lists, ghosts or stock's timings, and a mesh would have to be divided anew.
  return fuse_class_name(*fix) == "FixBalance" && !static_cast<const FixBalance *>(fix)->wtflag &&
      !lmp->force->kspace && !lmp->kokkos &&
      (lmp->comm->nprocs == 1 || lmp->comm->style == Comm::BRICK);
}

bool LAMMPS_NS::fuse_can_be_synced(const Fix *fix, LAMMPS *lmp)
{
  static const FuseWords AUDITED(
      "FixDeposit FixDrag FixEfield FixEHEX FixEvaporate FixHeat FixIndent FixLineForce "
      "FixNVENoforce FixNVTSllod FixOneWay FixPlaneForce FixRecenter FixSpring FixSpringRG "
      "FixStoreForce FixTempCSLD FixTempCSVR FixThermalConductivity FixViscosity FixWallHarmonic "
      "FixWallLJ1043 FixWallMorse FixWallReflectStochastic FixWallRegion");
  // In molecules, these would change the topology, or read the ghosts of a constraint.
  if (fuse_changes_population(fix) && lmp->atom->molecular != Atom::ATOMIC) return false;
  if (fuse_class_name(*fix) == "FixEHEX" &&
      !(lmp->modify->get_fix_by_style("^shake").empty() &&
        lmp->modify->get_fix_by_style("^rattle").empty()))
    return false;
  using namespace FixConst;
  const bool hooks_are_served = !(lmp->modify->get_fix_mask(const_cast<Fix *>(fix)) &
                                  (PRE_NEIGHBOR | POST_NEIGHBOR | PRE_FORCE | PRE_REVERSE));
  // Outside host mode nothing clears torques and their like between steps.
  const bool only_forces = !lmp->atom->torque_flag &&
      (!lmp->atom->avec->forceclearflag || utils::strmatch(lmp->atom->atom_style, "^sph$"));
  return hooks_are_served && only_forces &&
      (fuse_has_stages(fix) || AUDITED.has(fuse_class_name(*fix)));
}

void LAMMPS_NS::fuse_enforce_strict(const FuseSession &session, LAMMPS *lmp)
{
  if (session.settings.strict == "no" || session.obstacles.empty()) return;
  std::string reasons;
  for (const std::string &obstacle : session.obstacles)
    reasons += (reasons.empty() ? "" : "; ") + obstacle;
  lmp->error->all(FLERR, "FUSE is set to strict, but {}", reasons);
}
