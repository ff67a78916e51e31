#include "gpu/kernels/dialect.h"

SHARED void report_trouble(GLOBAL TroubleLog *log, int set, int term, int64 step, double value)
{
  const Trouble trouble = {set, term, step, value};
  if (value < 0.0) {
    log->fatal = trouble;
  } else if (log->count < FUSE_TROUBLE_ROOM) {
    const int place = ATOMIC_ADD(&log->count, 1);
    if (place < FUSE_TROUBLE_ROOM) log->others[place] = trouble;
  }
}
