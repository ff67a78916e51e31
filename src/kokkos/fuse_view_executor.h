#ifndef LMP_FUSE_VIEW_EXECUTOR_H
#define LMP_FUSE_VIEW_EXECUTOR_H

#include "plan/executor.h"

#include <functional>
#include <memory>
#include <string>

namespace LAMMPS_NS {

class Fix;
class LAMMPS;

// Runs passes on KOKKOS's views, and keeps that package's record of which side is current. It takes
// no sweep with forces. This header needs no Kokkos compiler.
class FuseViewExecutor : public fuse::Executor {
 public:
  // Columns are loaded after each rebuild or, if they are `unsettled`, for each pass.
  static std::unique_ptr<FuseViewExecutor> make(LAMMPS *lmp, const fuse::Columns &columns,
                                                bool unsettled);

  // Runs a fix's own code, with the atoms that its masks name where it expects them.
  virtual void call_stock(const Fix &fix, const std::function<void()> &code) = 0;
  virtual std::string place() const = 0;
};

}    // namespace LAMMPS_NS

#endif
