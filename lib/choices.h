#ifndef FUSE_CHOICES_H
#define FUSE_CHOICES_H

// Ways of running an engine that differ in speed and in rounding, and in nothing else.

#include "stencil.h"

#include <functional>
#include <optional>

namespace fuse {

enum class Reduction { Auto, Shuffle, Shared };

// 0 and Auto leave a choice to the engine's own rules.
struct Choices {
  int lanes = 0;    // threads for each atom, in the part of the potential that has most pairs
  int block = 0;    // threads in a block of a pair kernel
  Reduction reduction = Reduction::Auto;
  CellLayout cells = CellLayout::Auto;
};

// Walks from `start` over `count` values towards shorter times, and returns where it ends. Time has
// one minimum over them, and every value that is tried can cost a compilation. `least` is the time
// at the start, and then at the end. seconds() gives nothing if there is no time left for trials.
inline int walk_to_fastest(int start, int count, double &least,
                           const std::function<std::optional<double>(int)> &seconds)
{
  // A smaller gain could be noise.
  constexpr double WORTHWHILE = 0.98;
  int best = start;
  for (const int step : {1, -1}) {
    for (int next = start + step; next >= 0 && next < count; next += step) {
      const std::optional<double> time = seconds(next);
      if (!time) return best;
      if (*time >= WORTHWHILE * least) break;
      least = *time;
      best = next;
    }
    if (best != start) break;
  }
  return best;
}

}    // namespace fuse

#endif
