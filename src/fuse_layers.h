#ifndef LMP_FUSE_LAYERS_H
#define LMP_FUSE_LAYERS_H

// The parts of a hybrid pair style, as the layers of one engine's potential.

#include <string>
#include <vector>

namespace LAMMPS_NS {

class FuseFluid;
class LAMMPS;
class Pair;

// One part, as it is to be evaluated now.
struct FuseLayer {
  int index;
  Pair *style, *hybrid;    // the second is null if it adds nothing to the first's results
  double weight;
  const double *special_lj, *special_coul;    // the first is null if it counts for nothing
  double self_energy;                         // of a unit charge
  const FuseFluid *fluid;
};

// The parts of the pair style if it is a hybrid one that FUSE knows, or else the style itself.
std::vector<Pair *> fuse_pair_parts(LAMMPS *lmp);
// Sentences on the parts that run as stock code.
std::vector<std::string> fuse_stock_parts(LAMMPS *lmp);
// Why fused parts could not all run in one engine with no help from the hybrid style, or nothing.
std::string fuse_hybrid_obstacle(LAMMPS *lmp);
// Whether hybrid/scaled has a scale for each atom.
bool fuse_scales_by_atom(LAMMPS *lmp);
// The scale that hybrid/scaled is giving a part in this evaluation, or else 1.
double fuse_scale_of(const Pair *part, const LAMMPS *lmp);
// All parts, as the hybrid style would apply them on this step.
std::vector<FuseLayer> fuse_layers(LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
