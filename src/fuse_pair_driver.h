#ifndef LMP_FUSE_PAIR_DRIVER_H
#define LMP_FUSE_PAIR_DRIVER_H

#include "pointers.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace fuse {
class Engine;
class Potential;
struct Evaluation;
struct Field;
enum class Precision;
}    // namespace fuse

namespace LAMMPS_NS {

class FuseHalo;
class FusePair;
class FuseSession;
class Pair;
struct FuseEngine;

// Connects a pair style to an engine, and keeps the engine's lists in step with LAMMPS's.
class FusePairDriver : protected Pointers {
 public:
  FusePairDriver(LAMMPS *lmp, Pair &pair, FusePair &style);
  ~FusePairDriver() override;

  // ---- for the pair style
  bool is_fused() const { return fused; }
  void init_style(const std::function<void()> &stock_init_style);
  void note_coefficients(int i, int j);
  void end_init() { initializing = false; }
  // Adds forces and tallies for the atoms in LAMMPS's arrays.
  void compute(int eflag, int vflag);
  void store_stock_name_in_restart(FILE *file) const;
  void store_stock_name_in_data(FILE *file) const;
  double memory_usage() const;

  // ---- for the run style
  fuse::Engine &engine() const;
  // Gives the engine the host's positions, with new lists if LAMMPS has reneighbored.
  void follow_host(fuse::Precision wanted);
  // Declares that the engine's lists stand for LAMMPS's latest reneighboring.
  void adopt_neighboring();
  void forget_lists() { listed = false; }
  // Gives a self-contained engine the current box.
  void follow_box();
  // Whether the engine does without LAMMPS's ghosts, and could move the atoms itself.
  bool is_self_contained() const { return self_contained; }
  // Double while atoms overlap so far that float could overflow, as in scripts that push them apart.
  fuse::Precision step_precision() const;
  bool is_overlapping() const { return overlapping && steps_are_mixed(); }
  // Looks at the overlaps again. It overwrites the engine's forces.
  void check_overlaps();
  fuse::Evaluation evaluation(int eflag, int vflag) const;
  // Prepares the engine for time steps. It overwrites the engine's forces.
  void warm_up();
  // The number of calls of compute() so far.
  bigint host_calls() const { return calls; }
  void count(fuse::Precision precision);
  double reach() const;
  // Hands an evaluation's energy and virial, global and per atom, to the pair style.
  void publish(int eflag, int vflag, const double *totals);

  // ---- for the summary
  void reset_counts() { evaluations[0] = evaluations[1] = 0; }
  const std::string &device() const;
  bool steps_are_mixed() const;
  std::vector<std::string> summary() const;

 private:
  bool load_potential();
  bool lists_are_current() const;
  void arrange(fuse::Precision wanted);
  void fetch(fuse::Field field);
  void add_fetched(double *to) const;
  bool fetched_forces_are_extreme() const;

  Pair &pair;
  FusePair &style;
  std::shared_ptr<FuseSession> session;
  std::unique_ptr<FuseHalo> halo;
  std::unique_ptr<FuseEngine> backend;
  std::string backend_key;
  std::unique_ptr<fuse::Potential> potential;

  bool fused = false, initializing = false, coefficients_changed = true;
  std::vector<bool> serves;    // by pair of types; under a hybrid style, not all
  bool listed = false, self_contained = false, suits_mixed = true, overlapping = false;
  bigint listed_call = 0, listed_step = 0, calls = 0;
  int listed_nlocal = 0, listed_nghost = 0;
  bigint evaluations[2] = {0, 0};    // by precision
  std::vector<double> buffer;
};

}    // namespace LAMMPS_NS

#endif
