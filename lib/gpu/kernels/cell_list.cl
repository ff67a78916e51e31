// Sorts atoms into cells by count, scan and fill, and builds full neighbor lists from the cells.
#include "gpu/kernels/aux_macros.h"
#include "space/pair_filter.h"

SHARED void cell_of(const Frame *frame, const Cells *cells, const double *x, int *cell)
{
  double s[3];
  to_fraction(frame, x, s);
  UNROLLED (k, 3) cell[k] = bin_of(s[k], cells->count[k]);
}

// `counts` starts as zeros. `crossings` is in the host's order.
KERNEL count_atoms(const Sizes sizes, const Frame frame, const Cells cells, const int wraps,
                   GLOBAL double *RESTRICT state, GLOBAL double *RESTRICT extra,
                   GLOBAL const int *RESTRICT labels, GLOBAL int64 *RESTRICT crossings,
                   GLOBAL int *RESTRICT atom_cells, GLOBAL int *RESTRICT tickets,
                   GLOBAL int *counts, GLOBAL int *RESTRICT status)
{
  const int i = GLOBAL_THREAD;
  if (i == 0) status[STATUS_MOST_GROUPS] = 0;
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
  const int number = (cell[2] * cells.count[1] + cell[1]) * cells.count[0] + cell[0];
  atom_cells[i] = number;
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

KERNEL fill_cells(const Sizes sizes, GLOBAL const int *RESTRICT atom_cells,
                  GLOBAL const int *RESTRICT tickets, GLOBAL const int *RESTRICT starts,
                  GLOBAL int *RESTRICT members)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) members[starts[atom_cells[i]] + tickets[i]] = i;
}

// Tickets depend on timing, so an atom's place in its cell comes from its old index instead. After
// trouble the atoms stay where they are, since all of them may be in one cell.
KERNEL move_atoms(const Sizes sizes, const Packing packing, const int state_rows,
                  const int label_rows, GLOBAL const int *RESTRICT atom_cells,
                  GLOBAL const int *RESTRICT starts, GLOBAL const int *RESTRICT members,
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
    const int first = starts[atom_cells[i]], last = starts[atom_cells[i] + 1];
    to = first;
    for (int n = first; n < last; n++) to += members[n] < i;
  }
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

// A list that is too long is counted but not stored; the host then makes room and launches again.
KERNEL build_lists(const Sizes sizes, const Frame frame, const Cells cells, const PairRules rules,
                   const int ntypes, const double quantum, GLOBAL const double *RESTRICT hold,
                   GLOBAL const int *RESTRICT labels, GLOBAL const Position *RESTRICT positions,
                   GLOBAL const Position *RESTRICT shifts, GLOBAL const int *RESTRICT starts,
                   GLOBAL const pair_real *RESTRICT reach_table,
                   GLOBAL const AtomLinks *RESTRICT links, GLOBAL const int64 *RESTRICT specials,
                   GLOBAL int4 *RESTRICT lists, GLOBAL int *RESTRICT lengths, GLOBAL int *status)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.natoms || status[STATUS_TROUBLE]) return;
  const int index = ROW(labels, ROW_INDEX, i);
  if (index >= sizes.nlocal) {
    lengths[i] = 0;
    return;
  }

  double x[3];
  UNROLLED (k, 3) x[k] = ROW(hold, k, i);
  int cell[3], lo[3], hi[3];
  cell_of(&frame, &cells, x, cell);
  UNROLLED (k, 3) {
    lo[k] = frame.wraps[k] ? cell[k] - cells.reach[k] : max(cell[k] - cells.reach[k], 0);
    hi[k] = frame.wraps[k] ? cell[k] + cells.reach[k]
                           : min(cell[k] + cells.reach[k], cells.count[k] - 1);
  }
  const Position me = positions[i];
#if UNIFORM
  const pair_real reach_sq = reach_table[0];
#else
  GLOBAL const pair_real *reach_row = reach_table + (int) me.type * ntypes;
#endif
#if LINKS
  const AtomLinks my_links = links[index];
#endif
  GLOBAL int4 *out = lists + list_start(i, sizes);
  // The newest four entries, oldest first.
  int4 four;
  four.x = four.y = four.z = four.w = i;
  int found = 0;

  // A turn is -1, 0 or 1 times round the box.
#define TURN(at, k) ((at) < 0 ? -1 : (at) >= cells.count[k] ? 1 : 0)
  for (int z = lo[2]; z <= hi[2]; z++)
    for (int y = lo[1]; y <= hi[1]; y++)
      for (int turn = TURN(lo[0], 0); turn <= TURN(hi[0], 0); turn++) {
        const int image = image_code(turn, TURN(y, 1), TURN(z, 2));
        const int row =
            ((z - TURN(z, 2) * cells.count[2]) * cells.count[1] + y - TURN(y, 1) * cells.count[1]) *
            cells.count[0];
        const int first = starts[row + max(lo[0] - turn * cells.count[0], 0)];
        const int last = starts[row + min(hi[0] - turn * cells.count[0] + 1, cells.count[0])];
        Position here = me;
        if (image)
          UNROLLED (k, 3) here.x[k] -= shifts[image].x[k];

        for (int j = first; j < last; j++) {
          const Position other = positions[j];
#if !UNIFORM
          const pair_real reach_sq = reach_row[(int) other.type];
#endif
          pair_real delta[3];
          if (!(separation(&here, &other, delta) <= reach_sq) || (j == i && !image)) continue;
          int level = 0;
#if LINKS
          const AtomLinks its_links = links[ROW(labels, ROW_INDEX, j)];
          const double apart[3] = {delta[0] * quantum, delta[1] * quantum, delta[2] * quantum};
          level = pair_level(&rules, &my_links, &its_links, specials, apart);
          if (level == FUSE_PAIR_DROPPED) continue;
#endif
          four.x = four.y;
          four.y = four.z;
          four.z = four.w;
          four.w = entry_of(j, image, level);
          found++;
          if (found % 4 == 0 && found / 4 <= sizes.groups)
            out[(int64) (found / 4 - 1) * FUSE_INTERLEAVE] = four;
        }
      }

  const int groups = (found + 3) / 4, left = found % 4;
  if (left && groups <= sizes.groups) {
    four.x = i;
    if (left < 3) four.y = i;
    if (left < 2) four.z = i;
    out[(int64) (groups - 1) * FUSE_INTERLEAVE] = four;
  }
  lengths[i] = min(groups, sizes.groups);
  if (groups > sizes.groups) ATOMIC_MAX(status + STATUS_MOST_GROUPS, groups);
}
