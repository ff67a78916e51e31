// Builds a full neighbor list for each owned atom.
#include "gpu/kernels/aux_macros.h"
#include "gpu/kernels/cells.h"
#include "space/pair_filter.h"

// The low 32 bits of each tag, in sorted order.
KERNEL sort_tags(const Sizes sizes, GLOBAL const int *RESTRICT labels,
                 GLOBAL const AtomLinks *RESTRICT links, GLOBAL unsigned *RESTRICT tags)
{
  const int i = GLOBAL_THREAD;
  if (i < sizes.natoms) tags[i] = (unsigned) links[ROW(labels, ROW_INDEX, i)].tag;
}

// A list that is too long is counted but not stored; the host then makes room and launches again.
KERNEL build_lists(const Sizes sizes, CELL_PARAMETERS, const PairRules rules, const int row_length,
                   const double quantum, GLOBAL const double *RESTRICT hold,
                   GLOBAL const int *RESTRICT labels, GLOBAL const Position *RESTRICT positions,
                   GLOBAL const Position *RESTRICT shifts,
                   GLOBAL const pair_real *RESTRICT reach_table,
                   GLOBAL const AtomLinks *RESTRICT links, GLOBAL const int64 *RESTRICT specials,
                   GLOBAL const unsigned *RESTRICT tags, GLOBAL int4 *RESTRICT lists,
                   GLOBAL int *RESTRICT lengths, GLOBAL int *status)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.nlocal || status[STATUS_TROUBLE] || status[STATUS_MOST_CELLS]) return;

  double x[3];
  UNROLLED (k, 3) x[k] = ROW(hold, k, i);
  const Position me = positions[i];
#if UNIFORM
  const pair_real reach_sq = reach_table[0];
#else
  GLOBAL const pair_real *reach_row = reach_table + (int) me.type * row_length;
#endif
#if LINKS
  const AtomLinks my_links = links[ROW(labels, ROW_INDEX, i)];
  // Partners have tags near an atom's own, so a range of tags rules out nearly every pair at once.
  int64 lowest = my_links.tag, highest = my_links.tag;
  for (int n = my_links.first_special; n < my_links.first_special + my_links.nspecial; n++) {
    lowest = min(lowest, specials[n] >> 2);
    highest = max(highest, specials[n] >> 2);
  }
  const bool has_rules = my_links.first_rules | my_links.second_rules | my_links.molecule_rules;
  const unsigned tag_range =
      has_rules || highest - lowest > 0xFFFFFFFF ? 0xFFFFFFFF : (unsigned) (highest - lowest);
#endif
  GLOBAL int4 *out = lists + list_start(i, sizes);
  // The newest four entries, oldest first.
  int4 four;
  four.x = four.y = four.z = four.w = i;
  int found = 0, found_owned = 0;

  for_each_range(i, x, range)
  {
    Position here = me;
    if (range.image)
      UNROLLED (k, 3) here.x[k] -= shifts[range.image].x[k];
    const int found_before = found;
    for (int j = range.first; j < range.last; j++) {
      const Position other = positions[j];
#if !UNIFORM
      const pair_real reach_sq = reach_row[(int) other.type];
#endif
      pair_real delta[3];
      if (!(separation(&here, &other, delta) <= reach_sq) || (j == i && !range.image)) continue;
      int level = 0;
#if LINKS
      if (tags[j] - (unsigned) lowest <= tag_range) {
        const AtomLinks its_links = links[ROW(labels, ROW_INDEX, j)];
        const double apart[3] = {delta[0] * quantum, delta[1] * quantum, delta[2] * quantum};
        level = pair_level(&rules, &my_links, &its_links, specials, apart);
        if (level == FUSE_PAIR_DROPPED) continue;
      }
#endif
      four.x = four.y;
      four.y = four.z;
      four.z = four.w;
      four.w = entry_of(j, range.image, level);
      found++;
      if (found % 4 == 0 && found / 4 <= sizes.groups)
        out[(int64) (found / 4 - 1) * FUSE_INTERLEAVE] = four;
    }
    if (range.first < sizes.nlocal) found_owned += found - found_before;
  }

  const int groups = (found + 3) / 4, left = found % 4;
  if (left && groups <= sizes.groups) {
    four.x = i;
    if (left < 3) four.y = i;
    if (left < 2) four.z = i;
    out[(int64) (groups - 1) * FUSE_INTERLEAVE] = four;
  }
  lengths[i] = min(groups, sizes.groups) * (found > found_owned ? -1 : 1);
  if (groups > sizes.groups) ATOMIC_MAX(status + STATUS_MOST_GROUPS, groups);
}
