#include "fuse_layers.h"

#include "force.h"

#include "fuse_needs.h"
#include "fuse_pair.h"
#include "input.h"
#include "pair_hybrid_overlay.h"
#include "pair_hybrid_scaled.h"
#include "variable.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

// A subclass, such as KOKKOS's, could do anything.
PairHybrid *known_hybrid(LAMMPS *lmp)
{
  Pair *const pair = lmp->force->pair;
  if (!pair) return nullptr;
  const std::type_info &type = typeid(*pair);
  const bool known = type == typeid(PairHybrid) || type == typeid(PairHybridOverlay) ||
      type == typeid(PairHybridScaled);
  return known ? static_cast<PairHybrid *>(pair) : nullptr;
}

const char *scale_variable(const PairHybridScaled *scaled, int part)
{
  return scaled && scaled->scaleidx[part] >= 0 ? scaled->scalevars[scaled->scaleidx[part]].c_str()
                                               : nullptr;
}

}    // namespace

std::vector<Pair *> LAMMPS_NS::fuse_pair_parts(LAMMPS *lmp)
{
  if (const PairHybrid *hybrid = known_hybrid(lmp))
    return {hybrid->styles, hybrid->styles + hybrid->nstyles};
  return std::vector<Pair *>(lmp->force->pair != nullptr, lmp->force->pair);
}

std::vector<std::string> LAMMPS_NS::fuse_stock_parts(LAMMPS *lmp)
{
  std::vector<std::string> found;
  for (Pair *part : fuse_pair_parts(lmp)) {
    const char *name = lmp->force->pair_match_ptr(part);
    auto *ours = dynamic_cast<FusePair *>(part);
    if (!ours)
      found.push_back(fmt::format("pair style {} is stock code", name));
    else if (const std::string why = ours->driver().obstacle(); !why.empty())
      found.push_back("the stock pair style runs, because " + why);
  }
  return found;
}

std::string LAMMPS_NS::fuse_hybrid_obstacle(LAMMPS *lmp)
{
  const PairHybrid *hybrid = known_hybrid(lmp);
  Variable *variables = lmp->input->variable;
  for (int n = 0; hybrid && n < hybrid->nstyles; n++) {
    if (!hybrid->styles[n]->compute_flag) return "pair_modify compute is no for a part";
    if (hybrid->styles[n]->tip4pflag && hybrid->nstyles > 1) return "TIP4P is one of several parts";
    const char *name = scale_variable(dynamic_cast<const PairHybridScaled *>(hybrid), n);
    if (name &&
        (variables->find(name) < 0 || !variables->equalstyle(variables->find(name)) ||
         fuse_needs_of_variable(name, lmp) != FuseNeeds::Clock))
      return fmt::format("the scale v_{} depends on more than time and the box", name);
  }
  return {};
}

bool LAMMPS_NS::fuse_scales_by_atom(LAMMPS *lmp)
{
  const auto *scaled = dynamic_cast<const PairHybridScaled *>(lmp->force->pair);
  Variable *variables = lmp->input->variable;
  return scaled &&
      std::any_of(scaled->scalevars.begin(), scaled->scalevars.end(), [=](const std::string &name) {
           const int found = variables->find(name.c_str());
           return found >= 0 && variables->atomstyle(found);
         });
}

double LAMMPS_NS::fuse_scale_of(const Pair *part, const LAMMPS *lmp)
{
  const auto *scaled = dynamic_cast<const PairHybridScaled *>(lmp->force->pair);
  for (int n = 0; scaled && n < scaled->nstyles; n++)
    if (scaled->styles[n] == part) return scaled->scaleval[n];
  return 1.0;
}

std::vector<FuseLayer> LAMMPS_NS::fuse_layers(LAMMPS *lmp)
{
  PairHybrid *const hybrid = known_hybrid(lmp);
  auto *const scaled = dynamic_cast<PairHybridScaled *>(hybrid);
  Variable *variables = lmp->input->variable;
  std::vector<FuseLayer> layers;
  for (Pair *part : fuse_pair_parts(lmp)) {
    auto *ours = dynamic_cast<FusePair *>(part);
    if (!ours) continue;
    FuseLayer layer = ours->driver().layer();
    const int n = layer.index;
    layer.hybrid = hybrid;
    if (hybrid && hybrid->special_lj[n] && layer.special_lj)
      layer.special_lj = hybrid->special_lj[n];
    if (hybrid && hybrid->special_coul[n]) layer.special_coul = hybrid->special_coul[n];
    if (const char *name = scale_variable(scaled, n))
      scaled->scaleval[n] = variables->compute_equal(variables->find(name));
    if (scaled) layer.weight = scaled->scaleval[n];
    layers.push_back(layer);
  }
  return layers;
}
