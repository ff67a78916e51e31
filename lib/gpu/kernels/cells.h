// The cells of a device's cell list, and the one way to visit a cell's neighbors. The stencil is a
// table from the host, made by first ring, by a box of cells or by radius; see lib/stencil.h.
//
// Owned atoms come first in sorted order, and ghosts from sizes.nlocal on, each in cells of their
// own. A dense list has a bin for every cell. A sparse one hashes the occupied cells into bins, and
// keeps for each of them the ranges of its occupied neighbors.
#include "gpu/kernels/dialect.h"
#include "space/stencil_row.h"

#define CELL_BITS 20

SHARED void cell_of(const Frame *frame, const Cells *cells, const double *x, int *cell)
{
  double s[3];
  to_fraction(frame, x, s);
  UNROLLED (k, 3) cell[k] = bin_of(s[k], cells->count[k]);
}

SHARED int64 cell_key(int layer, int x, int y, int z)
{
  return (((int64) layer << CELL_BITS | z) << CELL_BITS | y) << CELL_BITS | x;
}

// Layer 1 is the ghosts'.
SHARED int bin_number(const Cells *cells, int layer, int x, int y, int z)
{
#if SPARSE
  // Runs of eight cells along x stay together, for the sake of the cache.
  const uint64 hash = (uint64) cell_key(0, x / 8, y, z) * (uint64) 0x9E3779B97F4A7C15;
  const int bin = (int) ((hash >> 33) * 8 + x % 8) & (cells->bins - 1);
#else
  const int bin = (z * cells->count[1] + y) * cells->count[0] + x;
#endif
  return layer * cells->bins + bin;
}

// A run of neighboring cells along x, all in one layer and one periodic image.
typedef struct {
  int from, to, y, z, layer, image;
  int next_row, turn;    // where the walk goes on; a turn is -1, 0 or 1 times round the box
} CellRun;

SHARED void start_walk(CellRun *run)
{
  run->next_row = 0;
  run->turn = -1;
}

SHARED int turn_of(int at, int count)
{
  return at < 0 ? -1 : at >= count ? 1 : 0;
}

SHARED bool next_run(const Frame *frame, const Cells *cells, GLOBAL const StencilRow *stencil,
                     const int *cell, CellRun *run)
{
  while (run->next_row < cells->layers * cells->rows) {
    run->layer = run->next_row >= cells->rows;
    const StencilRow row = stencil[run->next_row - run->layer * cells->rows];
    const int lo = cell[0] - row.reach, hi = cell[0] + row.reach;
    const int turn = frame->wraps[0] ? max(run->turn, turn_of(lo, cells->count[0])) : 0;
    const bool goes_on = frame->wraps[0] && turn < turn_of(hi, cells->count[0]);
    run->turn = goes_on ? turn + 1 : -1;
    run->next_row += !goes_on;

    const int turn_y = turn_of(cell[1] + row.b, cells->count[1]);
    const int turn_z = turn_of(cell[2] + row.c, cells->count[2]);
    if ((turn_y && !frame->wraps[1]) || (turn_z && !frame->wraps[2])) continue;
    run->from = max(lo - turn * cells->count[0], 0);
    run->to = min(hi - turn * cells->count[0], cells->count[0] - 1);
    run->y = cell[1] + row.b - turn_y * cells->count[1];
    run->z = cell[2] + row.c - turn_z * cells->count[2];
    run->image = image_code(turn, turn_y, turn_z);
    return true;
  }
  return false;
}

// Atoms [first, last) in sorted order, as seen in one image.
typedef struct ALIGNED(16) {
  int first, last, image, unused;
} AtomRange;

// The arrays of a finished cell list.
#define CELL_PARAMETERS                                                            \
  const Frame frame, const Cells cells, GLOBAL const StencilRow *RESTRICT stencil, \
      GLOBAL const int *RESTRICT starts, GLOBAL const int *RESTRICT cell_ends,     \
      GLOBAL AtomRange *RESTRICT ranges

// Loops over the ranges of atoms that are in the cells around owned atom i, at x.
#if SPARSE
// cell_ends[i + 1] counts the occupied cells up to the atom's own, whose ranges end in an empty one.
#define for_each_range(i, x, range)                                                              \
  GLOBAL const AtomRange *range##_next = ranges + (int64) (cell_ends[(i) + 1] - 1) * cells.room; \
  for (AtomRange range = *range##_next; range.last; range = *++range##_next)
#else
SHARED bool next_range(const Frame *frame, const Cells *cells, GLOBAL const StencilRow *stencil,
                       GLOBAL const int *starts, const int *cell, CellRun *run, AtomRange *range)
{
  if (!next_run(frame, cells, stencil, cell, run)) return false;
  const int row = bin_number(cells, run->layer, 0, run->y, run->z);
  range->first = starts[row + run->from];
  range->last = starts[row + run->to + 1];
  range->image = run->image;
  return true;
}

#define for_each_range(i, x, range)         \
  int range##_cell[3];                      \
  cell_of(&frame, &cells, x, range##_cell); \
  CellRun range##_run;                      \
  start_walk(&range##_run);                 \
  for (AtomRange range;                     \
       next_range(&frame, &cells, stencil, starts, range##_cell, &range##_run, &range);)
#endif
