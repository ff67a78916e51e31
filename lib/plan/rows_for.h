// How many rows of answers an evaluation fills for each atom.
#ifndef FUSE_PLAN_ROWS_FOR_H
#define FUSE_PLAN_ROWS_FOR_H

#include "plan/executor.h"
#include "space/rows.h"

namespace fuse {

constexpr int rows_for(Tally tally)
{
  return tally == Tally::PerAtom ? ANSWER_ROWS : FORCE_ROWS;
}

}    // namespace fuse

#endif
