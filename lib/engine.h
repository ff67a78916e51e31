#ifndef FUSE_ENGINE_H
#define FUSE_ENGINE_H

#include "pass.h"
#include "potential.h"
#include "space.h"

#include <array>
#include <string>
#include <vector>

namespace fuse {

enum class Tally { None, Global, PerAtom };

// What one force evaluation has to deliver.
struct Evaluation {
  Precision precision = Precision::Double;
  Tally tally = Tally::None;
  std::array<double, 4> special_weight{1.0, 1.0, 1.0, 1.0};
  // Runs on each atom as soon as its force is complete. If it moves atoms, forces are not kept.
  const Pass *tail = nullptr;
};

// Indexed by SUM_ENERGY, SUM_VIRIAL and so on. A pair with a ghost counts half.
using Totals = std::array<double, SUMS>;

// Arrays that the host can exchange with an engine. The host's side is in its own atom order,
// with an atom's components side by side.
enum class Field { Position, ListPosition, Velocity, InverseMass, Force, Energy, Virial };
enum class Label { Type, Mask };

// Where a field lives: in which group of rows, from which row, in how many.
struct FieldRows {
  enum Group { State, Hold, Answers } group;
  int first, count;
};

constexpr FieldRows field_rows(Field field)
{
  constexpr FieldRows TABLE[] = {
      {FieldRows::State, ROW_X, 3},       {FieldRows::Hold, 0, 3},
      {FieldRows::State, ROW_V, 3},       {FieldRows::State, ROW_INVERSE_MASS, 1},
      {FieldRows::Answers, ROW_F, 3},     {FieldRows::Answers, ROW_ENERGY, 1},
      {FieldRows::Answers, ROW_VIRIAL, 6}};
  return TABLE[static_cast<int>(field)];
}

// The atoms to be listed: owned ones, then ghosts. All lie in the frame.
struct HostAtoms {
  int nlocal = 0, nghost = 0;
  const double *x = nullptr;
  const int *type = nullptr;    // counts from 1
  int dimension = 3;
};

// Holds atoms in sorted order, with their lists, and runs loops over them on one device.
// Failures are std::runtime_error or std::bad_alloc.
class Engine {
 public:
  virtual ~Engine() = default;

  // The most atoms, ghosts included, that the lists can index.
  virtual int max_atoms(bool with_links) const = 0;
  // The hardware and the choices made for it, for the summary.
  virtual std::string describe() const = 0;
  virtual double host_bytes() const = 0;

  // New coefficients keep the lists; new cutoffs need arrange().
  virtual void set_potential(const Potential &potential) = 0;
  // A box that changed between rebuilds. Positions must be uploaded afterwards.
  virtual void set_frame(const Frame &frame) = 0;

  // Takes atoms from the host, sorts them and builds the lists.
  virtual void arrange(const HostAtoms &atoms, const Frame &frame, Links links,
                       Precision precision) = 0;
  // Wraps and sorts the engine's own atoms and builds the lists. Returns false, with no new
  // lists, if an atom is lost or not a number.
  virtual bool rearrange(Precision precision) = 0;

  // Positions and types cover the ghosts too; all else covers owned atoms.
  virtual void upload(Field field, const double *values) = 0;
  virtual void upload(Label label, const int *values) = 0;
  virtual void download(Field field, double *values) = 0;
  // Boundary crossings of each atom since the last call, packed; empty if none can have happened.
  virtual std::vector<int64> take_crossings() = 0;

  // Does the compiling and tuning that these calls will need, so that no time step pays for it.
  virtual void warm_up(const std::vector<Evaluation> &, const std::vector<const Pass *> &) {}
  virtual Totals evaluate(const Evaluation &evaluation) = 0;
  // Runs a pass on the kept forces.
  virtual void advance(const Pass &pass, Precision next_evaluation) = 0;
  // The finding of the latest pass that watched displacements.
  virtual bool triggered() = 0;
};

}    // namespace fuse

#endif
