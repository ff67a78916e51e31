#include "fuse_tallies.h"

#include "angle.h"
#include "bond.h"
#include "dihedral.h"
#include "fix.h"
#include "force.h"
#include "fuse_host_data.h"
#include "improper.h"
#include "kspace.h"
#include "pair.h"

using namespace LAMMPS_NS;

FuseTallies::FuseTallies(const FuseStyle &style)
{
  std::visit(
      [this](auto *stock) {
        using Stock = std::remove_pointer_t<decltype(stock)>;
        if constexpr (std::is_same_v<Stock, Pair>) {
          if (stock->eflag_global)
            std::tie(energy, coulomb) = std::pair(&stock->eng_vdwl, &stock->eng_coul);
        } else if constexpr (!std::is_same_v<Stock, Fix>) {
          if (stock->eflag_global) energy = &stock->energy;
        }
        if (stock->vflag_global) virial = stock->virial;
        if (stock->eflag_atom) atom_energy = stock->eatom;
        if (stock->vflag_atom) atom_virial = fuse_flat(stock->vatom);
      },
      style);
}

void FuseTallies::add(const double *totals, double weight) const
{
  if (energy) *energy += weight * totals[fuse::SUM_ENERGY];
  if (coulomb) *coulomb += weight * totals[fuse::SUM_COULOMB];
  for (int n = 0; n < 6 && virial; n++) virial[n] += weight * totals[fuse::SUM_VIRIAL + n];
}

void LAMMPS_NS::fuse_start_tallies(const FuseStyle &style, int eflag, int vflag)
{
  std::visit([=](auto *stock) { stock->ev_init(eflag, vflag); }, style);
}

fuse::Tally LAMMPS_NS::fuse_tally_for(int eflag, int vflag)
{
  if (eflag & ENERGY_ATOM || vflag & (VIRIAL_ATOM | VIRIAL_CENTROID)) return fuse::Tally::PerAtom;
  return eflag ? fuse::Tally::Global : vflag ? fuse::Tally::Virial : fuse::Tally::None;
}
