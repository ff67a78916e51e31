#ifndef LMP_FUSE_FIX_H
#define LMP_FUSE_FIX_H

#include "fix.h"

namespace LAMMPS_NS {

// Installs FUSE's run style, and gives a fix that was made as NAME/fuse its stock name back.
void fuse_adopt_fix(Fix &fix, LAMMPS *lmp);

// A stock fix under FUSE's name. The run style turns it into stages as it does the stock class, so
// it adds nothing but the request for that run style.
template <class Stock> class FusedFix final : public Stock {
 public:
  FusedFix(LAMMPS *lmp, int narg, char **arg) : Stock(lmp, narg, arg) {}
  void post_constructor() override
  {
    fuse_adopt_fix(*this, this->lmp);
    Stock::post_constructor();
  }
};

}    // namespace LAMMPS_NS

#endif
