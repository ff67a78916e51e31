#ifdef INTEGRATE_CLASS
// clang-format off
IntegrateStyle(verlet/fuse/kk,VerletFuseKokkos);
// clang-format on
#else

#ifndef LMP_VERLET_FUSE_KOKKOS_H
#define LMP_VERLET_FUSE_KOKKOS_H

#include "verlet_kokkos.h"

#include <memory>

namespace LAMMPS_NS {

class FuseViewStepper;

// KOKKOS's time step, with the fixes that FUSE knows as passes on that package's views.
class VerletFuseKokkos : public VerletKokkos {
 public:
  VerletFuseKokkos(LAMMPS *lmp, int narg, char **arg);
  ~VerletFuseKokkos() override;
  void init() override;
  void setup(int flag) override;
  void setup_minimal(int flag) override;
  void run(int nsteps) override;

 private:
  void init_own();

  bool initialized = false;
  std::unique_ptr<FuseViewStepper> prepared;    // by set-up, for the run that follows it
};

// Lets FUSE's pair styles run on views; see fuse_views.h.
bool fuse_offer_view_pairs();

}    // namespace LAMMPS_NS

#endif
#endif
