#ifndef LMP_FUSE_PAIR_H
#define LMP_FUSE_PAIR_H

#include "fuse_driver.h"

#include <cstdio>

namespace LAMMPS_NS {

struct FuseInteraction;    // see fuse_interaction.h

// What the driver and the run style see of any FUSE pair style.
class FusePair {
 public:
  virtual FuseDriver &driver() = 0;
  // The interaction of two LAMMPS types, from the stock style's arrays.
  virtual void describe(int i, int j, FuseInteraction &interaction) const = 0;
  // Why the stock code of this very style has to run, or nothing.
  virtual std::string obstacle() const = 0;
  // Null unless its pairs depend on more than their distance; see fuse_fluid.h.
  virtual std::shared_ptr<FuseFluid> make_fluid() = 0;

 protected:
  ~FusePair() = default;
};

inline std::string fuse_obstacle(const Pair &)
{
  return {};
}

inline std::shared_ptr<FuseFluid> fuse_fluid(Pair &)
{
  return nullptr;
}

// A stock pair style whose forces come from an engine. The stock class keeps parsing, mixing,
// restarts, single() and rRESPA's split forces. Its header declares
// void fuse_describe(const Stock &, int i, int j, FuseInteraction &), and perhaps a fuse_obstacle()
// and a fuse_fluid().
template <class Stock, class... VirtualBases>
class FusedPair final : public Stock, public FusePair {
 public:
  explicit FusedPair(LAMMPS *lmp) : VirtualBases(lmp)..., Stock(lmp), core(lmp, this, this) {}

  void compute(int eflag, int vflag) override
  {
    if (core.computes())
      core.compute(eflag, vflag);
    else
      Stock::compute(eflag, vflag);
  }

  void init_style() override
  {
    core.init_style([this] { Stock::init_style(); });
  }

  double init_one(int i, int j) override
  {
    core.note_coefficients(i, j);
    return Stock::init_one(i, j);
  }

  void reinit() override
  {
    core.end_init();
    Stock::reinit();
  }

  void write_restart_settings(FILE *file) override
  {
    core.store_stock_name_in_restart(file);
    Stock::write_restart_settings(file);
  }

  void write_data(FILE *file) override
  {
    core.store_stock_name_in_data(file);
    Stock::write_data(file);
  }

  void write_data_all(FILE *file) override
  {
    core.store_stock_name_in_data(file);
    Stock::write_data_all(file);
  }

  double memory_usage() override { return Stock::memory_usage() + core.memory_usage(); }
  std::string obstacle() const override { return fuse_obstacle(static_cast<const Stock &>(*this)); }
  std::shared_ptr<FuseFluid> make_fluid() override
  {
    return fuse_fluid(static_cast<Stock &>(*this));
  }
  FuseDriver &driver() override { return core; }
  void describe(int i, int j, FuseInteraction &interaction) const override
  {
    fuse_describe(static_cast<const Stock &>(*this), i, j, interaction);
  }

 private:
  FuseDriver core;
};

}    // namespace LAMMPS_NS

#endif
