#ifndef FUSE_CPU_FLUID_INPUTS_H
#define FUSE_CPU_FLUID_INPUTS_H

#include "cpu/atom_rows.h"

namespace fuse::cpu {

// What the pairs of a fluid's loop read of their particles; see ForceInput::inputs. They are
// copies, so a pass can change a block's particles while later blocks still meet them.
class FluidInputs {
 public:
  FluidInputs(AtomRows &atoms, int threads) : atoms(atoms), threads(threads) {}

  // For the ghosts too. They stand until the next call.
  template <class T>
  const T *make(FluidLoop loop, const FluidArgs &args, const RecordTable<double> &by_type);
  double bytes() const { return storage.bytes(); }

 private:
  AtomRows &atoms;
  const int threads;
  ZeroedArray<char> storage;
};

}    // namespace fuse::cpu

#endif
