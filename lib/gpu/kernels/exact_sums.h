// Per-atom sums that many threads add to. They are integers, so the order is no matter. Each has a
// word for its fraction and one for its whole part, which most terms leave alone.
#include "gpu/kernels/aux_macros.h"

#define SUMMED_ROWS (TALLY_GLOBAL ? ANSWER_ROWS : FORCE_ROWS)
// Both words have room for a thousand terms. One that is too large, or no number, spoils the sum.
#define FRACTION_UNIT 18014398509481984.0    // 2^54
#define LARGEST_TERM 1099511627776.0         // 2^40
#define SPOILED ((int64) 1 << 52)

#define DEFINE_ADD_EXACTLY(name, type)                                                         \
  SHARED void name(const Sizes sizes, GLOBAL int64 *sums, int row, int i, type value)          \
  {                                                                                            \
    const bool fits = fabs(value) < (type) LARGEST_TERM;                                       \
    const type whole = rint(value);                                                            \
    if (fits)                                                                                  \
      ATOMIC_ADD_64(&ROW(sums, 2 * row, i), (int64) ((value - whole) * (type) FRACTION_UNIT)); \
    if (whole != 0) ATOMIC_ADD_64(&ROW(sums, 2 * row + 1, i), fits ? (int64) whole : SPOILED); \
  }
DEFINE_ADD_EXACTLY(add_exactly, pair_real)
DEFINE_ADD_EXACTLY(add_double_exactly, double)

// It leaves zeros behind.
SHARED double take_sum(const Sizes sizes, GLOBAL int64 *sums, int row, int i)
{
  const int64 fraction = ROW(sums, 2 * row, i), whole = ROW(sums, 2 * row + 1, i);
  ROW(sums, 2 * row, i) = 0;
  if (whole) ROW(sums, 2 * row + 1, i) = 0;
  return whole > SPOILED / 2 ? sqrt(-(double) whole)
                             : (double) whole + (double) fraction / FRACTION_UNIT;
}
