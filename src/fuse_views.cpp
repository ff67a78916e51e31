#include "fuse_views.h"

#include "force.h"
#include "fuse_audit.h"
#include "fuse_mesh.h"
#include "fuse_session.h"
#include "kspace.h"
#include "pair.h"

using namespace LAMMPS_NS;

std::unique_ptr<FuseViewPair> (*FuseViewPair::make)(LAMMPS *, Pair &) = nullptr;
bool FuseViewPair::views_are_on_device = false;
int *(*LAMMPS_NS::fuse_terms_on_views)(const LAMMPS *, std::size_t) = nullptr;

std::unique_ptr<FuseViewPair> FuseViewPair::take_over(LAMMPS *lmp, Pair &pair)
{
  // Where the views are in the host's memory, the CPU engine needs no copy and is faster.
  const std::string &device = FuseSession::of(lmp)->settings.device;
  const bool wanted = device == "kokkos" || (device == "auto" && views_are_on_device);
  const bool two_body = !pair.manybody_flag && !pair.tip4pflag;
  // FUSE's mesh shares the pair style's engine.
  const bool shares_engine = dynamic_cast<FuseMeshStyle *>(lmp->force->kspace);
  if (!wanted || !two_body || shares_engine || !fuse_why_no_views(lmp).empty()) return nullptr;
  return make(lmp, pair);
}

std::string LAMMPS_NS::fuse_why_no_views(const LAMMPS *lmp)
{
  if (!FuseViewPair::make) return "FUSE was built without its part for KOKKOS";
  return lmp->kokkos ? "" : "LAMMPS was started without -k on";
}

std::string LAMMPS_NS::fuse_without_kokkos(const std::string &class_name)
{
  // spring/self/kk is not here, since its anchors can be newer on the device than on the host.
  static const FuseWords AUDITED(
      "ComputeTempFuse FixAddForce FixAveForce FixDeform FixEnforce2D FixGravity FixLangevin "
      "FixMomentum FixNPH FixNPT FixNVE FixNVELimit FixNVT FixSetForce FixTempBerendsen "
      "FixTempRescale FixViscous FixWallLJ126 FixWallLJ93 FixWallReflect");
  const std::string plain = class_name.substr(0, class_name.find('<'));
  const std::string parent = plain.substr(0, plain.rfind("Kokkos"));
  return plain == parent + "Kokkos" && AUDITED.has(parent) ? parent : class_name;
}
