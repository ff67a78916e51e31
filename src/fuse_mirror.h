#ifndef LMP_FUSE_MIRROR_H
#define LMP_FUSE_MIRROR_H

#include "engine.h"
#include "lmptype.h"

#include <functional>
#include <utility>
#include <vector>

namespace LAMMPS_NS {

class Atom;
class Domain;
class FuseDriver;
class LAMMPS;

// Atoms that live both in LAMMPS's arrays and in an engine. It knows which side has the current
// positions, velocities, forces and fields (the `parts`, as USES_X and so on), and copies a part only when
// the other side is about to read it. LAMMPS's arrays keep their order.
class FuseMirror final : public fuse::Executor {
 public:
  static constexpr unsigned ALL = fuse::USES_X | fuse::USES_V | fuse::USES_F | fuse::USES_FIELDS;

  // With `poisons`, stale parts of LAMMPS's arrays are filled with NaN.
  FuseMirror(LAMMPS *lmp, FuseDriver &driver, bool poisons);

  // Starts from LAMMPS's arrays. The engine must already have their positions, and lists.
  void load(const fuse::Columns &columns);

  void run(const fuse::Sweep &sweep) override;
  std::vector<double> collect() override { return engine.collect(); }
  bool runs_ahead() const override { return engine.runs_ahead(); }
  void download_column(int column, double *values) override
  {
    engine.download_column(column, values);
  }

  void to_host(unsigned wanted);
  void to_engine(unsigned wanted);
  void host_changed(unsigned changed);
  // Leaves ghosts, the atom map and LAMMPS's bins as a stock run would have.
  void restore_ghosts();

  // The steps since the last call on which anything was copied to the host.
  bigint take_copy_count() { return std::exchange(copying_steps, 0); }

  // Lets the next sweeps, up to that of the pairs, start before it is known whether the latest pass
  // was triggered. If it was, the last does nothing, `reneighbor` is called, and they run again.
  void presume_lists(std::function<void()> reneighbor) { if_triggered = std::move(reneighbor); }

  // Reneighbors in the engine alone. Returns false if LAMMPS has to do it.
  bool reneighbor();
  // To be called after a rebuild that made none of LAMMPS's ghosts.
  void note_rebuild();

 private:
  struct Box {
    double lo[3], hi[3], xy, xz, yz;
  };
  struct Part {
    unsigned bit;
    fuse::Field field;
    double *host;
  };

  std::array<Part, 3> parts() const;

  void engine_changed(unsigned changed);
  void add_crossings();
  Box current_box() const;
  void set_box(const Box &box);

  LAMMPS *const lmp;
  Atom *const atom;
  Domain *const domain;
  FuseDriver &driver;
  fuse::Engine &engine;
  const bool poisons;
  fuse::Columns fields;
  unsigned on_host = ALL, in_engine = 0;
  bool ghosts_are_current = true, ghosts_match_lists = true;
  Box box_of_lists{};
  std::function<void()> if_triggered;
  std::vector<fuse::Sweep> presumed;
  bigint copying_steps = 0, latest_copy = -1;
};

}    // namespace LAMMPS_NS

#endif
