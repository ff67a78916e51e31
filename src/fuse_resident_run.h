#ifndef LMP_FUSE_RESIDENT_RUN_H
#define LMP_FUSE_RESIDENT_RUN_H

#include "engine.h"
#include "pointers.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace LAMMPS_NS {

class FusePairDriver;

// Time steps with the atoms in an engine. LAMMPS's arrays keep their order, and are refreshed
// only for output and when run() ends.
class FuseResidentRun : protected Pointers {
 public:
  // Returns a step's energy and virial flags. It is called once for each step, in order.
  using FlagsOfStep = std::function<std::pair<int, int>(bigint)>;

  // The engine must hold the host's positions and lists.
  FuseResidentRun(LAMMPS *lmp, FusePairDriver &driver, FlagsOfStep flags_of_step);

  void run(int nsteps);
  // Leaves ghosts, the atom map and LAMMPS's own lists as a stock run would have.
  void restore_ghosts();
  std::vector<std::string> describe_passes() const;

 private:
  void step(bool is_last);
  bool needs_new_lists();
  void reneighbor();
  void reneighbor_on_host();
  void write_output(int eflag, int vflag, const fuse::Totals &totals);
  void upload();
  void download();
  void replace_ghosts();

  FusePairDriver &driver;
  fuse::Engine &engine;
  FlagsOfStep flags_of_step;
  // A step is `opening`, forces, `closing`. Where nothing looks in between, one step's closing
  // and the next one's opening are the single pass `merged`.
  fuse::Pass opening, closing, merged;
  bool opened = false;    // the next step's opening has run
  bool host_is_current = true, ghosts_are_current = true, ghosts_match_lists = true;
  const bool plain_thermo;
};

}    // namespace LAMMPS_NS

#endif
