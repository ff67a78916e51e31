#ifndef FUSE_PLAN_STAGE_H
#define FUSE_PLAN_STAGE_H

#include "space.h"

#include <vector>

namespace fuse {

// Every kind of per-atom stage: its formula in lib/formula, what it reads, what it writes, and how
// many columns and sums it has. Kinds that store different parts can share a formula.
// clang-format off
#define FUSE_STAGES(X)                                                                            \
  X(kick,            kick,            USES_V | USES_F | USES_MASS,     USES_V,            0, 0)   \
  X(drift,           drift,           USES_X | USES_V,                 USES_X,            0, 0)   \
  X(limit_speed,     limit_speed,     USES_V,                          USES_V,            0, 1)   \
  X(strain_velocity, strain_velocity, USES_V,                          USES_V,            0, 0)   \
  X(remap,           remap,           USES_X,                          USES_X,            0, 0)   \
  X(evolve,          evolve,          USES_FIELDS,            USES_OWN | USES_FIELDS,     4, 0)   \
  X(foresee,         foresee,         USES_V | USES_F | USES_MASS | USES_FIELDS,                  \
                                                              USES_OWN | USES_FIELDS,     5, 0)   \
  X(smooth,          smooth,          USES_MASS | USES_FIELDS, USES_OWN | USES_FIELDS,    5, 0)   \
  X(flatten,         flatten,         USES_V | USES_F,                 USES_V | USES_F,   0, 0)   \
  X(momentum,        momentum,        USES_V | USES_MASS,              0,                 0, 3)   \
  X(shift_velocity,  shift_velocity,  USES_V,                          USES_V,            0, 0)   \
  X(center,          center,          USES_X | USES_IMAGE | USES_MASS, 0,                 0, 3)   \
  X(spin,            spin,            USES_X | USES_IMAGE | USES_V | USES_MASS, 0,        0, 9)   \
  X(unspin,          unspin,          USES_X | USES_IMAGE | USES_V,    USES_V,            0, 0)   \
  X(kinetic,         kinetic,         USES_V | USES_MASS,              0,                 0, 6)   \
  X(scale_velocity,  scale_velocity,  USES_V,                          USES_V,            0, 0)   \
  X(bath,            bath,            USES_V | USES_F | USES_NOISE,    USES_F,            2, 0)   \
  X(tallied_bath,    bath,            USES_V | USES_F | USES_NOISE,    USES_F | USES_OWN, 5, 0)   \
  X(bath_noise,      bath,            USES_NOISE,                      0,                 2, 3)   \
  X(power,           power,           USES_V,                          0,                 5, 1)   \
  X(set_force,       set_force,       USES_F,                          USES_F,            0, 4)   \
  X(add_force,       add_force,       USES_F,                          USES_F,            0, 0)   \
  X(force_work,      force_work,      USES_X | USES_IMAGE | USES_F,    0,                 0, 10)  \
  X(gravity,         gravity,         USES_X | USES_F | USES_MASS,     USES_F,            0, 1)   \
  X(viscous,         viscous,         USES_V | USES_F,                 USES_F,            1, 0)   \
  X(tether,          tether,          USES_X | USES_IMAGE | USES_F,    USES_F,            3, 1)   \
  X(reflect,         reflect,         USES_X | USES_V,                 USES_X | USES_V,   0, 0)   \
  X(wall_9_3,        wall_9_3,        USES_X | USES_F,                 USES_F,            0, 4)   \
  X(wall_12_6,       wall_12_6,       USES_X | USES_F,                 USES_F,            0, 4)
// clang-format on

enum class StageKind : unsigned char {
#define FUSE_STAGE_KIND(name, ...) name,
  FUSE_STAGES(FUSE_STAGE_KIND)
#undef FUSE_STAGE_KIND
};

struct StageInfo {
  const char *name, *formula;
  unsigned reads, writes;
  int columns, sums;
};

#define FUSE_STAGE_INFO(name, formula, ...) StageInfo{#name, #formula, __VA_ARGS__},
inline constexpr StageInfo STAGE_TABLE[] = {FUSE_STAGES(FUSE_STAGE_INFO)};
#undef FUSE_STAGE_INFO

constexpr const StageInfo &stage_info(StageKind kind)
{
  return STAGE_TABLE[static_cast<int>(kind)];
}

struct Stage {
  StageKind kind;
  int groupbit;
  std::vector<double> args;    // the members of the formula's arguments, in order
  int column = 0;              // the first of its own columns
  bool summing = false;        // its sums are wanted

  const StageInfo &info() const { return stage_info(kind); }
  int sums() const { return summing ? info().sums : 0; }
};

// Stages that run, in order, in one sweep over the atoms.
struct Pass {
  // A device takes all the arguments of a pass as one kernel parameter of fixed size.
  static constexpr int MAX_STAGES = 32, MAX_ARGS = 128, MAX_SUMS = 48;

  std::vector<Stage> stages;

  // If not negative, the pass notes whether an atom is further than this, squared, from where it
  // was when the lists were built.
  double trigger_sq = -1.0;

  template <class Part> auto total(Part part) const
  {
    decltype(part(stages[0])) sum = 0;
    for (const Stage &stage : stages) sum += part(stage);
    return sum;
  }
  unsigned any(unsigned StageInfo::*parts) const
  {
    unsigned all = 0;
    for (const Stage &stage : stages) all |= stage.info().*parts;
    return all;
  }
  unsigned reads() const { return any(&StageInfo::reads); }
  unsigned writes() const { return any(&StageInfo::writes); }
  int sums() const
  {
    return total([](const Stage &stage) { return stage.sums(); });
  }
  bool moves() const { return (writes() & USES_X) != 0; }
  bool watches() const { return trigger_sq >= 0.0; }
};

}    // namespace fuse

#endif
