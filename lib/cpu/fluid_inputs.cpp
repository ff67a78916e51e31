#include "cpu/fluid_inputs.h"

#include "cpu/block_lists.h"
#include "cpu/parallel.h"

#include <cstring>

namespace fuse::cpu {

template <class T>
const T *FluidInputs::make(FluidLoop loop, const FluidArgs &args,
                           const RecordTable<double> &by_type)
{
  const FluidInfo &info = fluid_info(loop);
  const std::size_t width = info.inputs;
  storage.reserve(sizeof(T) * width * atoms.padded());
  T *const all = reinterpret_cast<T *>(storage.data());
  const auto start_of = [=](std::size_t slot) {
    return all + slot / CLUSTER * (width * CLUSTER) + slot % CLUSTER;
  };

  const int owned = atoms.owned_slots();
  for_each_range(threads, blocks_for(owned / CLUSTER), [&](int begin, int end) {
    alignas(64) double made[MOST_INPUTS][BLOCK_SLOTS] = {};
    for (int block = begin; block < end; block++) {
      const int first = block * BLOCK_SLOTS, slots = std::min(BLOCK_SLOTS, owned - first);
      const BlockRows rows = atoms.rows_from(block * BLOCK);
      make_inputs({loop, args, by_type, rows, slots}, made);
      T *out = start_of(first);
      for (int s = 0; s < slots; s += CLUSTER)
        for (std::size_t n = 0; n < width; n++, out += CLUSTER)
          for (int a = 0; a < CLUSTER; a++) out[a] = static_cast<T>(made[n][s + a]);
      for (int s = 0; s < slots && info.is(FLUID_NOISY); s++) {
        const Int<T> word = id_word(static_cast<int64>(rows.extra[args.id_column][s]));
        std::memcpy(start_of(first + s) + INPUT_ID * CLUSTER, &word, sizeof word);
      }
    }
  });

  // Floats travel two to a double.
  atoms.relay((sizeof(T) * width + sizeof(double) - 1) / sizeof(double),
              [=](int slot, void *out) {
                for (std::size_t n = 0; n < width; n++)
                  std::memcpy(static_cast<T *>(out) + n, start_of(slot) + n * CLUSTER, sizeof(T));
              },
              [=](int slot, const void *in) {
                for (std::size_t n = 0; n < width; n++)
                  std::memcpy(start_of(slot) + n * CLUSTER, static_cast<const T *>(in) + n,
                              sizeof(T));
              });
  return all;
}

template const float *FluidInputs::make(FluidLoop, const FluidArgs &, const RecordTable<double> &);
template const double *FluidInputs::make(FluidLoop, const FluidArgs &, const RecordTable<double> &);

}    // namespace fuse::cpu
