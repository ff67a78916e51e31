#include "fuse_bonded.h"

#include "error.h"
#include "fuse_family.h"
#include "fuse_host_data.h"
#include "fuse_session.h"
#include "fuse_views.h"

using namespace LAMMPS_NS;

FuseBonded::FuseBonded(LAMMPS *lmp, FuseStyle self) : instance(lmp), self(self)
{
  FuseSession::activate(lmp);
}

void FuseBonded::compute_stock(const std::function<void()> &code) const
{
  if (!instance->kokkos) return code();
  const FuseFamily::Arrays terms = FuseFamily::around(self, instance).arrays();
  if (terms.listed || !terms.nlisted) return code();

  // The KOKKOS of LAMMPS 4Jul2026 frees the host's pointers to the rows while it fills them.
  if (!fuse_terms_on_views)
    instance->error->one(FLERR,
                         "With -k on, this LAMMPS has no list for a {} style on the host, and {}",
                         terms.kind, fuse_why_no_views(instance));
  int *const first = fuse_terms_on_views(instance, self.index());
  std::vector<int *> rows(terms.nlisted);
  for (std::size_t n = 0; n < rows.size(); n++) rows[n] = first + n * (terms.atoms + 1);
  const FuseOverride in_place(terms.listed, rows.data());
  code();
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
