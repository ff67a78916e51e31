// Sorts atoms into cells by count, scan and fill.
#include "gpu/kernels/cells.h"

// `counts` starts as zeros. `crossings` is in the host's order.
KERNEL count_atoms(const Sizes sizes, const Frame frame, const Cells cells, const int wraps,
                   GLOBAL double *RESTRICT state, GLOBAL double *RESTRICT extra,
                   GLOBAL const int *RESTRICT labels, GLOBAL int64 *RESTRICT crossings,
                   GLOBAL int *RESTRICT atom_bins, GLOBAL int64 *RESTRICT keys,
                   GLOBAL int *RESTRICT tickets, GLOBAL int *counts, GLOBAL int *RESTRICT status)
{
  const int i = GLOBAL_THREAD;
  if (i == 0) status[STATUS_MOST_GROUPS] = status[STATUS_MOST_CELLS] = 0;
  if (i >= sizes.natoms) return;
  double x[3];
  UNROLLED (k, 3) x[k] = ROW(state, ROW_X + k, i);
  if (wraps) {
    int back[3];
    if (!wrap_into_box(&frame, x, back)) {
      status[STATUS_TROUBLE] = 1;
    } else if (back[0] || back[1] || back[2]) {
      crossings[ROW(labels, ROW_INDEX, i)] += pack_crossings(back);
      double gain[3] = {0.0, 0.0, 0.0};
      if (ROW(labels, ROW_MASK, i) & frame.flow_group) add_edges(frame.h_rate, back, gain);
      UNROLLED (k, 3) {
        ROW(state, ROW_X + k, i) = x[k];
        ROW(state, ROW_V + k, i) += gain[k];
        if (sizes.images >= 0) ROW(extra, sizes.images + k, i) -= back[k];
      }
    }
  }
  int cell[3];
  cell_of(&frame, &cells, x, cell);
  const int layer = ROW(labels, ROW_INDEX, i) >= sizes.nlocal;
  const int number = bin_number(&cells, layer, cell[0], cell[1], cell[2]);
  if (SPARSE) keys[i] = cell_key(layer, cell[0], cell[1], cell[2]);
  atom_bins[i] = number;
  tickets[i] = ATOMIC_ADD(counts + number, 1);
}

// The sum of `value` over the threads before this one, and in `total` over all.
SHARED int scan_block(int value, int *total, LOCAL_POINTER int *running)
{
  running[THREAD] = value;
  BARRIER();
  for (int offset = 1; offset < FUSE_BLOCK; offset *= 2) {
    const int earlier = THREAD >= offset ? running[THREAD - offset] : 0;
    BARRIER();
    running[THREAD] += earlier;
    BARRIER();
  }
  const int before = running[THREAD] - value;
  *total = running[FUSE_BLOCK - 1];
  BARRIER();
  return before;
}

SHARED int sum_chunk(GLOBAL const int *counts, int length, int chunk)
{
  int sum = 0;
  for (int n = GLOBAL_THREAD * chunk; n < min((GLOBAL_THREAD + 1) * chunk, length); n++)
    sum += counts[n];
  return sum;
}

// The scan takes two launches of one shape; each thread has `chunk` consecutive counts.
KERNEL total_counts(const int length, const int chunk, GLOBAL const int *RESTRICT counts,
                    GLOBAL int *RESTRICT block_totals)
{
  LOCAL int running[FUSE_BLOCK];
  int total;
  scan_block(sum_chunk(counts, length, chunk), &total, running);
  if (THREAD == 0) block_totals[BLOCK_INDEX] = total;
}

// Also clears the counts for the next sort.
KERNEL scan_counts(const int length, const int chunk, GLOBAL int *RESTRICT counts,
                   GLOBAL const int *RESTRICT block_totals, GLOBAL int *RESTRICT starts)
{
  LOCAL int running[FUSE_BLOCK];
  int earlier = 0, base, unused;
  for (int block = THREAD; block < BLOCK_INDEX; block += FUSE_BLOCK) earlier += block_totals[block];
  scan_block(earlier, &base, running);
  int start = base + scan_block(sum_chunk(counts, length, chunk), &unused, running);
  for (int n = GLOBAL_THREAD * chunk; n < min((GLOBAL_THREAD + 1) * chunk, length); n++) {
    starts[n] = start;
    start += counts[n];
    counts[n] = 0;
  }
}

KERNEL fill_bins(const Sizes sizes, GLOBAL const int *RESTRICT atom_bins,
                 GLOBAL const int *RESTRICT tickets, GLOBAL const int *RESTRICT starts,
                 GLOBAL int *RESTRICT members)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) members[starts[atom_bins[i]] + tickets[i]] = i;
}

// Tickets depend on timing, so an atom's place in its cell comes from its old index instead. After
// trouble the atoms stay where they are, since all of them may be in one cell.
KERNEL move_atoms(const Sizes sizes, const Packing packing, const int state_rows,
                  const int label_rows, GLOBAL const int *RESTRICT atom_bins,
                  GLOBAL const int *RESTRICT starts, GLOBAL const int *RESTRICT members,
                  GLOBAL const int64 *RESTRICT keys, GLOBAL int64 *RESTRICT sorted_keys,
                  GLOBAL const double *RESTRICT state, GLOBAL const int *RESTRICT labels,
                  GLOBAL const double *RESTRICT extra, GLOBAL double *RESTRICT new_extra,
                  GLOBAL double *RESTRICT new_state, GLOBAL int *RESTRICT new_labels,
                  GLOBAL double *RESTRICT hold, GLOBAL Position *RESTRICT packed,
                  GLOBAL const int *RESTRICT status)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms) return;
  int to = i;
  if (!status[STATUS_TROUBLE]) {
    const int first = starts[atom_bins[i]], last = starts[atom_bins[i] + 1];
    to = first;
    for (int n = first; n < last; n++) {
      const int other = members[n];
      to += SPARSE && keys[other] != keys[i] ? keys[other] < keys[i] : other < i;
    }
  }
  if (SPARSE) sorted_keys[to] = keys[i];
  double x[3];
  UNROLLED (k, 3) {
    x[k] = ROW(state, ROW_X + k, i);
    ROW(new_state, ROW_X + k, to) = ROW(hold, k, to) = x[k];
  }
  for (int row = ROW_V; row < state_rows; row++) ROW(new_state, row, to) = ROW(state, row, i);
  for (int row = 0; row < sizes.columns; row++) ROW(new_extra, row, to) = ROW(extra, row, i);
  for (int row = 0; row < label_rows; row++) ROW(new_labels, row, to) = ROW(labels, row, i);
  packed[to] = pack_position(&packing, x, ROW(labels, ROW_TYPE, i));
}

#if SPARSE
// Counts one at the first atom of each occupied cell.
KERNEL mark_cells(const Sizes sizes, GLOBAL const int64 *RESTRICT keys, GLOBAL int *RESTRICT counts)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.nlocal) counts[i] = i == 0 || keys[i] != keys[i - 1];
}

// The first atom of each cell looks up the cells around it.
KERNEL link_cells(const Sizes sizes, CELL_PARAMETERS, GLOBAL const int64 *RESTRICT keys,
                  GLOBAL int *status)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.nlocal || status[STATUS_TROUBLE]) return;
  const int occupied = cell_ends[sizes.nlocal];
  if (i == 0) status[STATUS_MOST_CELLS] = occupied > cells.capacity ? occupied : 0;
  if (occupied > cells.capacity || cell_ends[i + 1] == cell_ends[i]) return;

  int cell[3];
  UNROLLED (k, 3) cell[k] = (int) (keys[i] >> (k * CELL_BITS)) & ((1 << CELL_BITS) - 1);
  GLOBAL AtomRange *out = ranges + (int64) cell_ends[i] * cells.room;
  CellRun run;
  for (start_walk(&run); next_run(&frame, &cells, stencil, cell, &run);)
    for (int x = run.from; x <= run.to; x++) {
      const int64 key = cell_key(run.layer, x, run.y, run.z);
      const int bin = bin_number(&cells, run.layer, x, run.y, run.z), end = starts[bin + 1];
      AtomRange range = {starts[bin], 0, run.image, 0};
      while (range.first < end && keys[range.first] < key) range.first++;
      for (range.last = range.first; range.last < end && keys[range.last] == key;) range.last++;
      if (range.last > range.first) *out++ = range;
    }
  out->last = 0;
}
#endif
