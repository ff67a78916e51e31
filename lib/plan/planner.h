#ifndef FUSE_PLAN_PLANNER_H
#define FUSE_PLAN_PLANNER_H

#include "plan/executor.h"

#include <functional>
#include <string>
#include <vector>

namespace fuse {

// Why a pass could take no more stages.
enum class PassEnd { Forces, MoreForces, Sum, Host, Full, Unmerged };

// Collects the stages of a run, in the script's order, and runs them as late as it can, in as few
// sweeps as it can. There is one rule for each kind of stage:
//
//   per-atom   It depends on no other atom, so it joins the open pass, even after stages that
//              moved atoms or changed their cutoffs.
//   pairwise   It depends on other atoms and on the lists, so it ends the open pass. It can head
//              the next one, whose stages then run on each atom as its force is completed.
//   global     Its terms are per-atom, so it joins too. The pass ends only if, and when, something
//              needs the sum.
class Planner {
 public:
  // Takes the values that were summed over this rank.
  using Delivery = std::function<void(const double *)>;

  // A kind of pass that has run.
  struct Record {
    bool forces;
    std::vector<std::pair<const char *, StageKind>> stages;    // each with its owner
    PassEnd end;
    long count;
  };

  // Without `merges`, every stage is a sweep of its own.
  Planner(Executor &executor, bool merges) : executor(&executor), merges(merges) {}

  // Nothing may be pending.
  void set_executor(Executor &next) { executor = &next; }
  Executor &current_executor() const { return *executor; }
  void set_precision(Precision precision) { open.precision = precision; }

  // `owner` must outlive the records. The stage's sums are made if there is a delivery, which is
  // called, in order, no later than the next wait().
  void add(Stage stage, const char *owner, Delivery delivery = nullptr);
  // The positions must be final, and the lists good for them; see end_for_forces().
  void add_forces(const Evaluation &evaluation, Delivery delivery = nullptr);

  // Runs the open pass, whose forces will not be read again. See Pass::trigger_sq.
  void end_for_forces(double trigger_sq = -1.0);
  // Makes all deliveries. The open pass runs only if it has one.
  void wait();
  // Runs everything, and makes all deliveries.
  void end_for_host();
  // Runs what is pending, and forgets the deliveries.
  void abandon();

  const std::vector<Record> &records() const { return history; }
  static std::string describe(const Record &record);

 private:
  struct Pending {
    int values;
    Delivery delivery;
  };

  void end(PassEnd why);
  void record(PassEnd why);
  void deliver();

  Executor *executor;
  bool merges;
  Sweep open;
  std::vector<std::pair<const char *, StageKind>> owners;    // of the open pass
  std::vector<Pending> promised, launched;
  std::vector<Record> history;
};

}    // namespace fuse

#endif
