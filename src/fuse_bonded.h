#ifndef LMP_FUSE_BONDED_H
#define LMP_FUSE_BONDED_H

#include "fuse_stored_name.h"
#include "fuse_tallies.h"

#include <array>
#include <functional>
#include <optional>

namespace fuse {
enum class TermKind : unsigned char;
}

namespace LAMMPS_NS {

// A term that a bond, angle, dihedral or improper of some type stands for.
struct FuseTermRow {
  fuse::TermKind kind;
  std::vector<double> coefficients;
};
// Null if no formula has the style's settings, so that its stock code must run.
using FuseTermRows = std::optional<std::vector<FuseTermRow>>;

// CHARMM's pair between the ends of a dihedral, as in formula/bonds.h.
struct FuseEnds {
  const double *weight = nullptr;                   // by type of dihedral; null for other styles
  double **repel = nullptr, **attract = nullptr;    // by types of atom
  double inv6_product = 0.0, inv3_product = 0.0;    // of the radii of a force switch
  double fade = 0.0;
};

// A style that has such ends overloads this.
template <class Stock> FuseEnds fuse_ends_of(const Stock &)
{
  return {};
}

// What FUSE sees of any of its bonded styles.
class FuseBonded {
 public:
  virtual FuseTermRows rows(int type) const = 0;
  virtual FuseEnds ends() const = 0;

 protected:
  FuseBonded(LAMMPS *lmp, FuseStyle self);
  ~FuseBonded() = default;

  // Calls the stock code, with LAMMPS's list of the terms in place.
  void compute_stock(const std::function<void()> &code) const;
  // Each of these is the first that LAMMPS calls after it has written the style's name.
  void before_restart(FILE *file) const;
  void before_restart_settings(FILE *file) const;
  void before_data(FILE *file) const;

 private:
  LAMMPS *const instance;
  const FuseStyle self;
};

// A stock bonded style whose forces come from FUSE's formulas while an engine has the atoms. On
// LAMMPS's arrays, gathering the terms would cost more than the formulas save. Its header declares
// FuseTermRows fuse_rows_of(const Stock &, int type).
template <class Stock> class FusedBonded final : public Stock, public FuseBonded {
 public:
  explicit FusedBonded(LAMMPS *lmp) : Stock(lmp), FuseBonded(lmp, this) {}

  void compute(int eflag, int vflag) override
  {
    compute_stock([&] { Stock::compute(eflag, vflag); });
  }
  void write_restart(FILE *file) override
  {
    before_restart(file);
    Stock::write_restart(file);
  }
  void write_restart_settings(FILE *file) override
  {
    before_restart_settings(file);
    Stock::write_restart_settings(file);
  }
  void write_data(FILE *file) override
  {
    before_data(file);
    Stock::write_data(file);
  }

  FuseTermRows rows(int type) const override
  {
    return fuse_rows_of(static_cast<const Stock &>(*this), type);
  }
  FuseEnds ends() const override { return fuse_ends_of(static_cast<const Stock &>(*this)); }
};

}    // namespace LAMMPS_NS

#endif
