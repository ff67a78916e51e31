#include "cpu/tile_filter.h"

#include <hwy/base.h>

#include <algorithm>

namespace fuse::cpu {

void TileFilter::prepare(const Links &all_links, const Grid::Slots &all_slots, const Frame &frame)
{
  links = &all_links;
  slots = all_slots;
  image_shifts(frame, 1.0, shifts);
  tags.assign(slots.count / CLUSTER, {});
  for (int s = 0; s < slots.count; s++) {
    if (slots.index[s] < 0) continue;
    const AtomLinks &atom = links->atoms[slots.index[s]];
    int64 lowest = atom.tag, highest = atom.tag;
    for (int n = 0; n < atom.nspecial; n++) {
      const int64 partner = links->specials[atom.first_special + n] >> 2;
      lowest = std::min(lowest, partner);
      highest = std::max(highest, partner);
    }
    ClusterTags &cluster = tags[s / CLUSTER];
    cluster.tag[s % CLUSTER] = static_cast<std::uint32_t>(atom.tag);
    cluster.lowest[s % CLUSTER] = static_cast<std::uint32_t>(lowest);
    cluster.range[s % CLUSTER] =
        static_cast<std::uint32_t>(std::min<int64>(highest - lowest, UINT32_MAX));
  }
}

unsigned TileFilter::suspects(int i, const Tile &tile) const
{
  if (links->has_rules) return tile.mask;
  const ClusterTags &rows = tags[i], &columns = tags[tile.j];
  unsigned mask = 0;
  for (int lane = 0; lane < TILE; lane++) {
    const int row = lane / CLUSTER;
    mask |= unsigned{columns.tag[lane % CLUSTER] - rows.lowest[row] <= rows.range[row]} << lane;
  }
  return mask & tile.mask;
}

int TileFilter::level(int i_slot, int j_slot, int image) const
{
  double delta[3];
  for (int k = 0; k < 3; k++) delta[k] = slots.x[k][i_slot] - slots.x[k][j_slot] - shifts[image][k];
  return pair_level(&links->rules, &links->atoms[slots.index[i_slot]],
                    &links->atoms[slots.index[j_slot]], links->specials.data(), delta);
}

void TileFilter::apply(const BlockList &in, int first, int last, BlockList &out) const
{
  out.tiles.clear();
  out.runs.clear();
  std::vector<Tile> by_level[4];
  std::uint32_t run = 0, tile = 0;
  for (int i = first; i < last; i++) {
    for (; run < in.run_end[i - first]; run++) {
      Run kind = in.runs[run];
      for (; tile < kind.end; tile++) {
        const Tile &whole = in.tiles[tile];
        unsigned unsure = suspects(i, whole), masks[4] = {whole.mask & ~unsure};
        for (; unsure; unsure &= unsure - 1) {
          const int lane = static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero32(unsure));
          const int found = level(i * CLUSTER + lane / CLUSTER,
                                  static_cast<int>(whole.j) * CLUSTER + lane % CLUSTER, kind.image);
          if (found != FUSE_PAIR_DROPPED) masks[found] |= 1U << lane;
        }
        for (int n = 0; n < 4; n++)
          if (masks[n]) by_level[n].push_back({whole.j, static_cast<std::uint16_t>(masks[n])});
      }
      for (kind.level = 0; kind.level < 4; kind.level++) {
        std::vector<Tile> &tiles = by_level[kind.level];
        if (tiles.empty()) continue;
        out.tiles.insert(out.tiles.end(), tiles.begin(), tiles.end());
        kind.end = static_cast<std::uint32_t>(out.tiles.size());
        out.runs.push_back(kind);
        tiles.clear();
      }
    }
    out.run_end[i - first] = static_cast<std::uint32_t>(out.runs.size());
  }
}

}    // namespace fuse::cpu
