#ifndef FUSE_PASS_H
#define FUSE_PASS_H

#include <vector>

namespace fuse {

enum Writes : unsigned { WRITES_X = 1, WRITES_V = 2 };

// Every stage of formula/stages.h, with what it changes.
#define FUSE_STAGES(X) X(kick, WRITES_V) X(drift, WRITES_X)

enum class StageKind {
#define FUSE_STAGE_KIND(name, writes) name,
  FUSE_STAGES(FUSE_STAGE_KIND)
#undef FUSE_STAGE_KIND
};

struct StageInfo {
  const char *name;
  unsigned writes;
};

constexpr StageInfo stage_info(StageKind kind)
{
#define FUSE_STAGE_INFO(name, writes) StageInfo{#name, writes},
  constexpr StageInfo TABLE[] = {FUSE_STAGES(FUSE_STAGE_INFO)};
#undef FUSE_STAGE_INFO
  return TABLE[static_cast<int>(kind)];
}

struct Stage {
  StageKind kind;
  int groupbit;
  std::vector<double> args;    // the members of the formula's NAME_args, in order
};

// Stages that run, in order, in one sweep over the atoms.
struct Pass {
  // A device takes all the arguments of a pass as one kernel parameter of fixed size.
  static constexpr int MAX_STAGES = 48;
  static constexpr int MAX_ARGS = 96;

  std::vector<Stage> stages;

  // If not negative, the pass notes whether an atom is further than this, squared, from where it
  // was when the lists were built.
  double trigger_sq = -1.0;

  unsigned writes() const
  {
    unsigned all = 0;
    for (const Stage &stage : stages) all |= stage_info(stage.kind).writes;
    return all;
  }
  bool moves() const { return (writes() & WRITES_X) != 0; }
  bool watches() const { return trigger_sq >= 0.0; }
};

}    // namespace fuse

#endif
