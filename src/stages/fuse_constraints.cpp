// fix shake. Only its data and virtual functions are used, so this links without the RIGID package.

#include "RIGID/fix_shake.h"
#include "atom.h"
#include "force.h"
#include "fuse_session.h"
#include "fuse_terms.h"
#include "fuse_versions.h"
#include "stages/fuse_stages.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using fuse::TermKind;

namespace {

class Clusters final : public FuseTermSource {
 public:
  Clusters(LAMMPS *lmp, FixShake &fix) :
      lmp(lmp), fix(fix), settles(FuseSession::of(lmp)->settings.precision == "mixed")
  {
  }

  void declare(FuseTermSets &sets) override
  {
    places.clear();
    for (const TermKind kind : {TermKind::shake_2, TermKind::shake_3, TermKind::shake_4,
                                TermKind::shake_triangle, TermKind::settle})
      sets.set_for(kind, {&fix});
  }

  // LAMMPS's flag is the number of atoms, or 1 for a triangle, and each atom has the whole cluster.
  void list(FuseTermSieve &sieve) override
  {
    for (int i = 0; i < lmp->atom->nlocal; i++) {
      const int flag = fix.shake_flag[i];
      if (!flag || fix.shake_atom[i][0] != lmp->atom->tag[i]) continue;
      FuseHeldTerm term{{}, flag == 1 ? 3 : flag, 0, {}};
      std::copy_n(fix.shake_atom[i], term.atoms, term.ids);
      std::copy_n(fix.shake_type[i], flag == 1 ? 3 : flag - 1, term.types);
      sieve.take(*this, term);
    }
  }

  void add(const FuseHeldTerm &term, const int *indexes, const FuseAtoms &,
           FuseTermSets &sets) override
  {
    const auto [at, is_new] =
        places.try_emplace({term.atoms, term.types[0], term.types[1], term.types[2]});
    auto &[set, row] = at->second;
    if (is_new) std::tie(set, row) = place_of(term, sets);
    sets.add(set, indexes, term.atoms, row);
  }

 private:
  std::pair<int, int> place_of(const FuseHeldTerm &term, FuseTermSets &sets) const
  {
    const double dt = lmp->update->dt;
    double row[] = {
        1.0 / (dt * dt * lmp->force->ftm2v), 0.0, 0.0, 0.0, fix.tolerance, 1.0 * fix.max_iter};
    double *const length = row + 1;
    for (int n = 0; n < term.atoms - 1; n++) length[n] = fix.bond_distance[term.types[n]];
    TermKind kind = term.atoms == 2 ? TermKind::shake_2
        : term.atoms == 3           ? TermKind::shake_3
                                    : TermKind::shake_4;
    if (term.atoms == 3 && term.types[2]) {
      length[2] = fix.angle_distance[term.types[2]];
      const double cosine =
          (length[0] * length[0] + length[1] * length[1] - length[2] * length[2]) /
          (2.0 * length[0] * length[1]);
      // A triangle that is nearly a line has no plane to speak of.
      kind = settles && std::abs(cosine) < 0.95 ? TermKind::settle : TermKind::shake_triangle;
    }
    const int set = sets.set_for(kind, {&fix});
    return {set, sets.add_row(set, row)};
  }

  LAMMPS *const lmp;
  FixShake &fix;
  const bool settles;
  std::map<std::array<int, 4>, std::pair<int, int>> places;
};

struct Shake final : FuseStagesOf<FixShake> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override { return fuse_stores_forces(fix) ? "it has store" : ""; }
  std::shared_ptr<FuseTermSource> terms() override { return std::make_shared<Clusters>(lmp, fix); }
  // On those steps it prints the lengths of its bonds.
  bool needs_stock() const override
  {
    return !queue.add_constraints || update->ntimestep == fix.next_output;
  }
  void act(int) override
  {
    fix.ebond = 0.0;
    queue.add_constraints(&fix, {update->dt, update->dt * update->dt * force->ftm2v, 0.0});
  }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_constraint_stages()
{
  return {{"FixShake", fuse_make_stages<Shake>}};
}
