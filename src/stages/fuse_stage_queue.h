#ifndef LMP_FUSE_STAGE_QUEUE_H
#define LMP_FUSE_STAGE_QUEUE_H

#include "cpu/host_executor.h"
#include "plan/kinetic_sums.h"
#include "plan/planner.h"
#include "pointers.h"

#include <initializer_list>
#include <string>
#include <vector>

namespace LAMMPS_NS {

class Fix;

// Where fixes put their stages, and get global sums back. Every rank makes the same calls.
class FuseStageQueue : protected Pointers {
 public:
  FuseStageQueue(LAMMPS *lmp, bool merges);

  void add(fuse::Stage stage, const char *owner, fuse::Planner::Delivery delivery = nullptr);
  // A stage's sums over all ranks. The pass ends here.
  std::vector<double> sum_now(fuse::Stage stage, const char *owner);

  // Makes these groups' kinetic tensors known, in one pass, and makes all deliveries. A group bit
  // of 0 is passed over.
  void measure(std::vector<int> groupbits, const char *owner);
  // The same, for the groups that output has asked about before.
  void measure_for_output() { measure(output_groups, "output"); }
  fuse::KineticSums::Tensor kinetic(int groupbit);
  // To be called when anything but a stage may have changed velocities, masses or groups.
  void forget_sums() { sums.forget(); }

  // Returns the first new column.
  int add_columns(std::initializer_list<fuse::Columns::Source> sources);
  void need_images();

  // The summary's lines about the passes so far, the most frequent first.
  std::vector<std::string> describe_passes() const;

  // Adds a fix's terms to the forces; see Force::Share. It is null in host mode.
  std::function<void(Fix *, const fuse::Vec3 &share)> add_constraints;

  fuse::Columns columns;
  fuse::HostExecutor on_host;
  fuse::Planner planner;

  // Whether anything may read the fixes' results before the next step replaces them.
  bool observed = true;
  bool has_output = false;    // in this step
  int vflag = 0;

 private:
  fuse::KineticSums sums;
  std::vector<int> output_groups{fuse::KineticSums::ALL};
};

}    // namespace LAMMPS_NS

#endif
