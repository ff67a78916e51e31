#include "fuse_bonded.h"

#include "atom.h"
#include "cpu/loops.h"
#include "force.h"
#include "fuse_family.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "pair.h"
#include "update.h"

using namespace LAMMPS_NS;

FuseBonded::FuseBonded(LAMMPS *lmp, FuseStyle self) :
    instance(lmp), self(self), session(FuseSession::activate(lmp))
{
}

bool FuseBonded::compute_fused(int eflag, int vflag)
{
  if (session->runs_stock_code) return false;
  const Atom *atom = instance->atom;
  Pair *pair = instance->force->pair;
  FuseFamily family = FuseFamily::alone(self, instance);
  // Only stock code splits a term's virial about its center, or shows a pair to a compute.
  if (vflag & VIRIAL_CENTROID || (ends().weight && pair && pair->num_tally_compute) ||
      !family.stock_code().empty())
    return false;

  FuseTermSets found;
  family.declare(found);
  family.add_listed(found);
  fuse_start_tallies(self, eflag, vflag);
  for (std::size_t n = 0; n < found.sets.size(); n++) {
    const fuse::TermSet &set = found.sets[n];
    // A pair style that takes its virial from the forces has done so by now.
    if (set.kind == fuse::TermKind::pair_14 && pair && vflag & VIRIAL_FDOTR) pair->vflag_global = 1;
    const FuseTallies tallies(found.recipients[n].front());
    fuse::cpu::TermAtoms atoms{{},
                               {},
                               {},
                               tallies.atom_energy,
                               {},
                               3,
                               6,
                               0,
                               atom->nlocal + (instance->force->newton_bond ? atom->nghost : 0),
                               nullptr};
    for (int k = 0; k < 3 && set.count(); k++) {
      atoms.x[k] = atom->x[0] + k;
      atoms.f[k] = atom->f[0] + k;
    }
    for (int k = 0; k < 6 && tallies.atom_virial; k++) atoms.virial[k] = tallies.atom_virial + k;

    double totals[fuse::SUMS] = {};
    std::vector<fuse::Trouble> troubles;
    fuse::cpu::add_terms(set, set.records.data(), set.count(), atoms, fuse_tally_for(eflag, vflag),
                         totals, troubles);
    tallies.add(totals);
    for (fuse::Trouble &trouble : troubles)
      trouble = {static_cast<int>(n), trouble.term, instance->update->ntimestep, trouble.value};
    found.report(troubles, atom->tag, atom->nlocal, instance);
    session->count_kernel(set.info().name, FuseSession::ON_HOST);
  }
  return true;
}

void FuseBonded::before_restart(FILE *file) const
{
  fuse_store_stock_name_in_restart(FuseFamily::around(self, instance).name_of(self).first, file);
}

void FuseBonded::before_restart_settings(FILE *file) const
{
  const auto [name, is_part] = FuseFamily::around(self, instance).name_of(self);
  if (is_part) fuse_store_stock_name_in_restart(name, file);
}

void FuseBonded::before_data(FILE *file) const
{
  fuse_store_stock_name_in_data(instance, file);
}
