#ifndef FUSE_PLAN_EXECUTOR_H
#define FUSE_PLAN_EXECUTOR_H

#include "mesh.h"
#include "plan/stage.h"
#include "potential.h"

#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace fuse {

// Which sums a force evaluation makes. A barostat needs the virial on every step, but no energy.
enum class Tally { None, Virial, Global, PerAtom };

// The pieces that a step's forces are made of. Each is a sweep of its own.
enum class Force {
  Nothing,
  Pairs,      // of one part of the potential; see split.h
  Terms,      // of one set; see terms.h
  Share,      // gives terms a vector from each atom, either a sum of v and f / m, or f
  Moments,    // of the charges along z: the first is its first result, and the second its second
  Solve,    // spreads the charges on the mesh and finds the fields; it may go on beside later sweeps
  Gather    // takes the forces from the mesh, and gives the sums
};

struct Evaluation {
  Tally tally = Tally::None;
  Force force = Force::Pairs;
  int which = 0;            // part or set
  int layer = 0;            // of the potential
  double weight = 1.0;      // of the layer's forces
  bool adds = false;        // the forces so far stand; tallies never do
  bool on_sites = false;    // charges sit where the latest terms of kind site_offset put them
  bool writes_forces = true;
  std::array<double, 4> special_weight{1.0, 1.0, 1.0, 1.0}, special_coulomb{1.0, 1.0, 1.0, 1.0};
  Vec3 share{};    // the factors of v, f / m and f
  Frame box{};     // the whole box, for terms
  int64 step = 0;
  MeshShape mesh{};
  std::optional<FluidArgs> fluid;    // if the layer is one; the engine adds the units
  MeshRanks *ranks = nullptr;        // null on one rank

  // Whether a pass can be the tail of its loop. After the others it has a loop of its own.
  bool has_tail() const { return force == Force::Pairs && which == 0; }
};

// One sweep over the atoms: perhaps some forces, and a pass on each atom whose force is done.
struct Sweep {
  Precision precision = Precision::Double;    // of these forces, and of the next
  std::optional<Evaluation> forces;
  Pass pass;
  bool keeps_forces = true;    // false if nothing will read them before they are made anew

  // With a tally, its results start with SUMS values, indexed by SUM_ENERGY and so on, in which a
  // pair with a ghost counts half. The sums of the stages follow.
  int tally_results() const
  {
    return forces && forces->tally != Tally::None && forces->force != Force::Solve ? SUMS : 0;
  }
  int results() const { return tally_results() + pass.sums(); }
};

// Per-atom values that stages need beyond the particle itself.
struct Columns {
  static constexpr int MAX = 40;
  // Sets out[n] for the host's atoms first + n. A column with no source is the stages' scratch.
  using Source = std::function<void(int first, int count, double *out)>;

  std::vector<Source> sources;
  // The way back, for the first columns; see USES_FIELDS.
  using Sink = std::function<void(int first, int count, const double *values)>;
  std::vector<Sink> sinks;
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
