#ifndef LMP_FUSE_DRIVER_H
#define LMP_FUSE_DRIVER_H

#include "fuse_layers.h"
#include "pointers.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace fuse {
class Engine;
class Potential;
class Split;
struct Field;
enum class Precision;
}    // namespace fuse

namespace LAMMPS_NS {

class FuseLists;
class FuseMesh;
class FusePair;
class FuseSession;
class FuseTermSets;
class FuseTuner;
class FuseViewPair;
class Pair;
struct FuseEngine;
struct FuseWater;

// Connects a pair style, or none, to an engine: loads its coefficients, chooses the precision, and
// evaluates forces for LAMMPS's arrays. Under a hybrid style, the first fused part's driver leads:
// its engine has the others as further layers.
class FuseDriver : protected Pointers {
 public:
  FuseDriver(LAMMPS *lmp, Pair *pair, FusePair *style);
  ~FuseDriver() override;
  // The one that can stand for the whole pair style, or null.
  static FuseDriver *of_pair_style(LAMMPS *lmp);

  // ---- for the styles
  bool is_fused() const { return fused; }
  bool computes() const;
  const FuseFluid *fluid_style() const { return fluid.get(); }
  // Whether a stock run would get its virial that way.
  static bool stock_sums_x_times_f(LAMMPS *lmp);
  // Why the stock code has to run, or nothing.
  std::string obstacle() const;
  void init_style(const std::function<void()> &stock_init_style);
  // In place of that, if there is no pair style. `water` may be null.
  void init_bare(const FuseWater *water);
  void note_coefficients(int i, int j);
  void end_init() { initializing = false; }
  // Adds forces and tallies for the atoms in LAMMPS's arrays: of the mesh, or else of the pairs.
  void compute(int eflag, int vflag, FuseMesh *mesh = nullptr);
  void store_stock_name_in_restart(FILE *file) const;
  void store_stock_name_in_data(FILE *file) const;
  double memory_usage() const;

  // ---- for the run style and the sweeps
  fuse::Engine &engine() const;
  FuseLists &lists() const { return *arranged; }
  const fuse::Split &split() const;
  const FuseTermSets &terms() const;
  const FuseWater *water() const { return sites.get(); }
  Pair *pair_style() const { return pair; }
  // This style alone, with the current weights of special bonds.
  FuseLayer layer() const;
  // The owned atoms' values, until the next call.
  const std::vector<double> &fetch(fuse::Field field);

  // Gives the engine the host's positions, with new lists if LAMMPS has reneighbored.
  void follow_host(fuse::Precision wanted);
  // Double while atoms overlap so far that float could overflow, as in scripts that push them apart.
  fuse::Precision step_precision() const;
  bool is_overlapping() const { return overlapping && steps_are_mixed(); }
  // Looks at the overlaps again. It overwrites the engine's forces.
  void check_overlaps();
  // Prepares the engine for time steps. It overwrites the engine's forces, and perhaps positions.
  void warm_up();
  // To be called when LAMMPS's set-up of a run is done.
  void end_setup();
  // The number of calls of compute() so far.
  bigint host_calls() const { return calls; }
  void count(fuse::Precision precision);
  void count_kernel(const char *name);

  // ---- for the summary
  void reset_counts();
  bool is_at_work() const { return on_views || (fused && leader == this && (pair || used)); }
  const std::string &device() const;
  bool steps_are_mixed() const;
  std::vector<std::string> summary() const;

 private:
  void open_engine();
  void declare_virial();
  void mend_hybrids_virial(const FuseDriver &part);
  bool join_earlier_part();
  fuse::Potential own_potential();
  void load_potential();
  void compute(int eflag, int vflag, FuseMesh *mesh, const FuseDriver &part);
  // Leaves the forces in `buffer`. With no part, they are those of all layers but fluids, at full weight.
  void evaluate(fuse::Precision precision, int eflag, int vflag, FuseMesh *mesh,
                const FuseDriver *part, bool fetches);
  bool fetched_forces_are_extreme() const;
  void rehearse_step();

  Pair *const pair;
  FusePair *const style;
  FuseDriver *leader = this;
  std::vector<FuseDriver *> led{this};    // by layer
  std::shared_ptr<FuseSession> session;
  std::unique_ptr<FuseEngine> backend;
  std::unique_ptr<FuseLists> arranged;
  std::string backend_key;
  std::unique_ptr<fuse::Potential> potential;
  std::unique_ptr<FuseTuner> tuner;
  std::unique_ptr<FuseWater> sites;
  std::shared_ptr<FuseFluid> fluid;
  bool starts_as_stock = false, started_as_stock = false;    // see fuse_ghosts_start_stale()
  std::unique_ptr<FuseViewPair> on_views;    // in the place of an engine, under KOKKOS
  double self = 0.0;
  bool weighs = true, stock_tallies_virial = false;

  bool fused = false, initializing = false, coefficients_changed = true, is_new_run = true;
  std::vector<bool> serves;    // by pair of types; under a hybrid style, not all
  bool overlapping = false, used = false;
  bigint calls = 0, evaluations[2] = {0, 0};    // by precision
  std::vector<double> buffer;
};

}    // namespace LAMMPS_NS

#endif
