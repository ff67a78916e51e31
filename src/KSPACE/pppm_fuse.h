#ifdef KSPACE_CLASS
// clang-format off
KSpaceStyle(pppm/fuse,FusedPPPM<PPPM>);
KSpaceStyle(pppm/tip4p/fuse,FusedPPPM<PPPMTIP4P>);
// clang-format on
#else

#ifndef LMP_PPPM_FUSE_H
#define LMP_PPPM_FUSE_H

#include "KSPACE/pppm.h"
#include "KSPACE/pppm_tip4p.h"
#include "fuse_mesh.h"

#include <functional>

namespace LAMMPS_NS {

// The part of a fused PPPM that does not depend on its stock class.
class FusePPPM : public FuseMesh {
 public:
  // The stock class's own functions.
  struct StockCode {
    std::function<void()> setup;
    std::function<void(int, int)> compute;
  };
  static std::unique_ptr<FusePPPM> make(LAMMPS *lmp, PPPM &pppm, StockCode stock);

  virtual void note_init() = 0;
  virtual void note_setup() = 0;
  virtual void compute(int eflag, int vflag) = 0;
  // Fills the stock class's brick of charges, if it is solving for an engine.
  virtual bool fill_brick() = 0;
};

// A stock PPPM whose forces come from an engine. The stock class chooses the mesh and the splitting.
template <class Stock> class FusedPPPM final : public Stock, public FuseMeshStyle {
 public:
  explicit FusedPPPM(LAMMPS *lmp) :
      Stock(lmp),
      core(FusePPPM::make(lmp, *this,
                          {[this] { Stock::setup(); },
                           [this](int eflag, int vflag) { Stock::compute(eflag, vflag); }}))
  {
  }

  void init() override
  {
    Stock::init();
    core->note_init();
  }
  // A barostat calls this on every step, and the stock code is slow and seldom needed.
  void setup() override { core->note_setup(); }
  void compute(int eflag, int vflag) override { core->compute(eflag, vflag); }
  FuseMesh &mesh() override { return *core; }

 private:
  void make_rho() override
  {
    if (!core->fill_brick()) Stock::make_rho();
  }

  const std::unique_ptr<FusePPPM> core;
};

}    // namespace LAMMPS_NS

#endif
#endif
