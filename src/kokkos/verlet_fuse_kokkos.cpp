#include "kokkos/verlet_fuse_kokkos.h"

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "compute_kinetic_fuse.h"
#include "compute_temp_kokkos.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "fuse_views.h"
#include "kokkos.h"
#include "kokkos/fuse_view_stepper.h"
#include "neighbor_kokkos.h"

#include <array>

namespace LAMMPS_NS {

// What ComputeTempFuse is to compute temp, for temp/kk.
class ComputeTempFuseKokkos final : public ComputeTempKokkos<LMPDeviceType> {
 public:
  using ComputeTempKokkos::ComputeTempKokkos;
  double compute_scalar() override
  {
    return fuse_scalar_from_pass(*this) ? scalar : ComputeTempKokkos::compute_scalar();
  }
  void compute_vector() override
  {
    if (!fuse_vector_from_pass(*this)) ComputeTempKokkos::compute_vector();
  }
};

}    // namespace LAMMPS_NS

using namespace LAMMPS_NS;

namespace {

int *listed_terms(const LAMMPS *lmp, std::size_t family)
{
  auto &all = *static_cast<NeighborKokkos *>(lmp->neighbor);
  auto &list =
      *std::array{&all.k_bondlist, &all.k_anglelist, &all.k_dihedrallist, &all.k_improperlist}.at(
          family - 1);
  list.sync_host();
  return list.view_host().data();
}

// These are here because a static LAMMPS links only the files that its styles name.
[[maybe_unused]] const bool OFFERED = (fuse_terms_on_views = listed_terms, fuse_offer_view_pairs());

}    // namespace

VerletFuseKokkos::VerletFuseKokkos(LAMMPS *lmp, int narg, char **arg) : VerletKokkos(lmp, narg, arg)
{
}

VerletFuseKokkos::~VerletFuseKokkos() = default;

void VerletFuseKokkos::init_own()
{
  if (!lmp->kokkos) error->all(FLERR, "Run style verlet/fuse/kk needs KOKKOS; start with -k on");
  FuseSession::activate(lmp);
  VerletKokkos::init();
  // KOKKOS leaves this to its own integrators, and some of its other fixes count on it.
  atomKK->k_mass.modify_host();
  atomKK->k_mass.sync_device();
  prepared.reset();
  initialized = true;
}

void VerletFuseKokkos::init()
{
  fuse_upgrade_computes(lmp);
  fuse_upgrade_each<ComputeTempKokkos<LMPDeviceType>, ComputeTempFuseKokkos>(lmp);
  init_own();
}

void VerletFuseKokkos::setup(int flag)
{
  prepared.reset();
  fuse_guarded(error, [&] {
    auto stepper = std::make_unique<FuseViewStepper>(lmp);
    stepper->stand_in_for_setup();
    VerletKokkos::setup(flag);
    prepared = std::move(stepper);
  });
}

void VerletFuseKokkos::setup_minimal(int flag)
{
  prepared.reset();
  VerletKokkos::setup_minimal(flag);
}

void VerletFuseKokkos::run(int nsteps)
{
  // `run pre no` right after this style took the place of KOKKOS's.
  if (!initialized) init_own();
  fuse_guarded(error, [&] {
    std::unique_ptr<FuseViewStepper> stepper = std::move(prepared);
    if (!stepper) stepper = std::make_unique<FuseViewStepper>(lmp);
    try {
      stepper->run(nsteps, [&] { VerletKokkos::run(nsteps); });
    } catch (...) {
      // The caller may go on after an error, and reads LAMMPS's arrays.
      atomKK->sync(Host, ALL_MASK);
      lmp->kokkos->auto_sync = 1;
      throw;
    }
  });
}
