#ifndef FUSE_PLAN_EXECUTOR_H
#define FUSE_PLAN_EXECUTOR_H

#include "plan/stage.h"
#include "potential.h"

#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace fuse {

// Which sums a force evaluation makes. A barostat needs the virial on every step, but no energy.
enum class Tally { None, Virial, Global, PerAtom };

struct Evaluation {
  Tally tally = Tally::None;
  std::array<double, 4> special_weight{1.0, 1.0, 1.0, 1.0};
};

// One sweep over the atoms: perhaps the pair forces, and a pass on each atom whose force is done.
struct Sweep {
  Precision precision = Precision::Double;    // of these forces, and of the next
  std::optional<Evaluation> forces;
  Pass pass;
  bool keeps_forces = true;    // false if nothing will read them before they are made anew

  // With a tally, its results start with SUMS values, indexed by SUM_ENERGY and so on, in which a
  // pair with a ghost counts half. The sums of the stages follow.
  int tally_results() const { return forces && forces->tally != Tally::None ? SUMS : 0; }
  int results() const { return tally_results() + pass.sums(); }
};

// Per-atom values that stages need beyond the particle itself.
struct Columns {
  static constexpr int MAX = 40;
  // Sets out[n] for the host's atoms first + n. A column with no source is the stages' scratch.
  using Source = std::function<void(int first, int count, double *out)>;

  std::vector<Source> sources;
  int images = -1;    // the first of three columns that count periodic wraps
  int count() const { return static_cast<int>(sources.size()); }
};

// Runs sweeps, in order. It need not have finished one when run() returns.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void run(const Sweep &sweep) = 0;
  // Waits, and returns the results of all sweeps since the last call, one after another.
  virtual std::vector<double> collect() = 0;
  // Whether collect() and other reads make a device stand idle.
  virtual bool runs_ahead() const { return false; }
  virtual void download_column(int column, double *values) = 0;
};

}    // namespace fuse

#endif
