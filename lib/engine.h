#ifndef FUSE_ENGINE_H
#define FUSE_ENGINE_H

#include "choices.h"
#include "halo.h"
#include "plan/executor.h"
#include "potential.h"
#include "space.h"
#include "terms.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace fuse {

// An array that the host can exchange with an engine: some rows of one of the engine's groups of
// rows. The host's side is in its own atom order, with an atom's components side by side.
struct Field {
  enum Group { State, Hold, Answers, Extra } group;
  int first, count;

  constexpr bool operator==(const Field &other) const
  {
    return group == other.group && first == other.first;
  }
  static constexpr Field column(int number) { return {Extra, number, 1}; }
};

constexpr Field POSITION{Field::State, ROW_X, 3}, VELOCITY{Field::State, ROW_V, 3};
constexpr Field INVERSE_MASS{Field::State, ROW_INVERSE_MASS, 1};
constexpr Field LIST_POSITION{Field::Hold, 0, 3};    // at the latest rebuild; ghosts too
constexpr Field FORCE{Field::Answers, ROW_F, 3};
constexpr Field ENERGY{Field::Answers, ROW_ENERGY, 1}, VIRIAL{Field::Answers, ROW_VIRIAL, 6};

enum class Label { Type, Mask };

// The atoms to be listed: owned ones, then ghosts. All lie in the frame.
struct HostAtoms {
  int nlocal = 0, nghost = 0;
  const double *x = nullptr;
  const int *type = nullptr;    // counts from 1
  int dimension = 3;
  // If not null, it keeps the ghosts current from here on, and uploads cover only owned atoms.
  Halo *halo = nullptr;
  // Brings the ghosts other values. It is the halo if there is one, and null if nothing needs it.
  Halo *relay = nullptr;
};

// When an engine has to fetch its ghosts anew.
struct GhostState {
  Halo *halo = nullptr, *relay = nullptr;
  int stale_width = 0;

  void note_moved() { stale_width = std::max(stale_width, 3); }
  void note_retyped() { stale_width = 4; }
  // The doubles to exchange for each atom now, or 0.
  int take_width() { return halo ? std::exchange(stale_width, 0) : 0; }
};

// Atom j, in a periodic image, is a neighbor of owned atom i. Both are host indexes.
struct ListedPair {
  int i, j, image, level;
};

// A debug build checks the lists after each rebuild, and the rows before each sweep. The checks
// throw std::logic_error.
#ifdef NDEBUG
constexpr bool CHECKS_INDEXES = false;
#else
constexpr bool CHECKS_INDEXES = true;
#endif
void check_pairs(const std::vector<ListedPair> &pairs, int nlocal, int natoms);
// An index of -1 is padding.
void check_rows(const Pass &pass, const std::vector<int> &index, const std::vector<int> &types,
                int natoms, int ntypes, int columns, int images);

// Holds atoms in sorted order, with their lists, and runs sweeps over them on one device.
// Failures are std::runtime_error or std::bad_alloc.
class Engine : public Executor {
 public:
  // The most atoms, ghosts included, that the lists can index.
  virtual int max_atoms(bool with_links) const = 0;
  // The hardware and the choices made for it, for the summary.
  virtual std::string describe() const = 0;
  // The same for the tuner's memory: whatever tells one device from another.
  virtual std::string identity() const = 0;
  virtual double host_bytes() const = 0;
  // The cells change at the next rebuild, and all else at once.
  virtual void choose(const Choices &wanted) = 0;
  // What it came to for the latest lists. Lanes and block are 0 if no loop has them.
  virtual Choices choices() const = 0;

  // New coefficients keep the lists; new cutoffs need arrange().
  virtual void set_potential(const Potential &potential) = 0;
  // Of all atoms, in the host's order. They stand until the next arrange().
  virtual void set_charges(const double *charges) = 0;
  // The caller keeps them as they are, until its next call of this or of arrange().
  virtual void set_terms(const std::vector<TermSet> &sets) = 0;
  // The troubles since the last call. A device waits for them, and keeps only some of very many.
  virtual std::vector<Trouble> take_troubles() = 0;

  // Part n > 0 of a split potential runs in an engine of its own, on the members: some of this one's
  // atoms, in order. The caller arranges it once. From then on this engine moves it, rebuilds it,
  // and runs it in its sweeps. arrange() ends all parts.
  virtual Engine &add_part(const std::vector<int> &members) = 0;

  // The box for the sweeps and rebuilds from here on.
  virtual void set_frame(const Frame &frame) = 0;

  // Takes atoms from the host, sorts them and builds the lists.
  virtual void arrange(const HostAtoms &atoms, const Frame &frame, Links links,
                       Precision precision) = 0;
  // Gives up the links that it has kept, whose memory can serve the next arrange().
  virtual Links take_links() { return {}; }
  // Lets the engine move the arranged atoms: makes room for velocities, masses, groups and
  // `columns` more rows, which then follow the atoms through a sort. See Columns::images.
  virtual void take_charge(int columns, int images) = 0;
  // Wraps and sorts the engine's own atoms and builds the lists. Returns false, with no new
  // lists, if an atom is lost or not a number.
  virtual bool rearrange(Precision precision) = 0;
  // What the lists hold, for tests and checks. A pair of owned atoms appears from both sides.
  virtual std::vector<ListedPair> listed_pairs() = 0;

  // Without a halo, positions and types cover the ghosts too; all else covers owned atoms.
  virtual void upload(Field field, const double *values) = 0;
  virtual void upload(Label label, const int *values) = 0;
  virtual void download(Field field, double *values) = 0;
  void download_column(int column, double *values) final
  {
    download(Field::column(column), values);
  }
  // Boundary crossings of each atom since the last call, packed; empty if none can have happened.
  virtual std::vector<int64> take_crossings() = 0;

  // Compiles what time steps in this precision will need.
  virtual void warm_up(Precision) {}
  // The finding of the latest pass that watched displacements.
  virtual bool triggered() = 0;
  // Runs a sweep with forces only if that finding is no, and returns whether it did.
  virtual bool run_unless_triggered(const Sweep &sweep)
  {
    if (triggered()) return false;
    run(sweep);
    return true;
  }
  // How often, since the last call, the host has waited with no work queued behind.
  virtual long take_wait_count() { return 0; }
};

}    // namespace fuse

#endif
