#ifndef FUSE_FLUID_H
#define FUSE_FLUID_H

// The loops whose pairs depend on velocities, noise or the particles' own fields.

#include "space.h"

namespace fuse {

enum class FluidLoop : unsigned char {
#define FUSE_LOOP_KIND(name, ...) name,
  FUSE_FLUID_LOOPS(FUSE_LOOP_KIND)
#undef FUSE_LOOP_KIND
};

struct FluidInfo {
  const char *name, *formula;
  int inputs, sums;
  unsigned traits, reads, writes;

  constexpr bool is(unsigned trait) const { return (traits & trait) != 0; }
};

#define FUSE_LOOP_INFO(name, formula, ...) FluidInfo{#name, #formula, __VA_ARGS__},
inline constexpr FluidInfo FLUID_TABLE[] = {FUSE_FLUID_LOOPS(FUSE_LOOP_INFO)};
#undef FUSE_LOOP_INFO

constexpr const FluidInfo &fluid_info(FluidLoop loop)
{
  return FLUID_TABLE[static_cast<int>(loop)];
}

// The loops of one style, in order. Each needs all results of the one before, and only the last
// can have forces.
struct FluidLoops : std::vector<FluidLoop> {
  using vector::vector;

  unsigned any(unsigned FluidInfo::*bits) const
  {
    unsigned all = 0;
    for (const FluidLoop loop : *this) all |= fluid_info(loop).*bits;
    return all;
  }
};

}    // namespace fuse

#endif
