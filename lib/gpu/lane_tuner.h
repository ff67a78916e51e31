#ifndef FUSE_GPU_LANE_TUNER_H
#define FUSE_GPU_LANE_TUNER_H

#include <functional>

namespace fuse::gpu {

constexpr int MAX_LANES = 32;

// Threads per atom, without timing: enough to fill the device, while each has work left.
inline int guess_lanes(int atoms, int groups_per_atom, int processors)
{
  constexpr long THREADS_TO_FILL_A_PROCESSOR = 768, MOST_GROUPS_PER_LANE = 16;
  int lanes = 1;
  while (lanes < MAX_LANES && 2 * lanes <= groups_per_atom &&
         (long{atoms} * lanes < THREADS_TO_FILL_A_PROCESSOR * processors ||
          groups_per_atom > MOST_GROUPS_PER_LANE * lanes))
    lanes *= 2;
  return lanes;
}

// Walks from a guess towards shorter times. Time has one minimum over the lanes, and every value
// tried costs a compilation.
inline int tune_lanes(int guess, const std::function<double(int)> &seconds)
{
  int best = guess;
  double least = seconds(guess);
  for (const bool up : {true, false}) {
    for (int lanes = up ? guess * 2 : guess / 2; lanes >= 1 && lanes <= MAX_LANES;
         lanes = up ? lanes * 2 : lanes / 2) {
      const double time = seconds(lanes);
      if (time >= least) break;
      least = time;
      best = lanes;
    }
    if (best != guess) break;
  }
  return best;
}

}    // namespace fuse::gpu

#endif
