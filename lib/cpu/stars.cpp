#include "cpu/stars.h"

#include "cpu/parallel.h"
#include "plan/rows_for.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace fuse::cpu {

void Stars::set_potential(const Potential &layer, bool among_others)
{
  potential = layer;
  tables = {layer.star_tables<float>(), layer.star_tables<double>()};
  own_reach = layer.own_list_table<double>();
  filters = among_others;
}

// A list that is too long is counted but not stored.
void Stars::fill(Share &share, const BlockLists &tiles, int owned_clusters, const BlockRows &rows,
                 const double (*shifts)[3])
{
  const unsigned first = share.first_group * STAR_GROUP;
  const unsigned range =
      std::min<unsigned>(share.last_group * STAR_GROUP - first, owned_clusters * CLUSTER - first);
  const std::size_t length = room;
  std::int32_t *const count = counts.data();
  std::uint32_t *const entries = neighbors.data();
  std::fill(count + first, count + share.last_group * STAR_GROUP, 0);
  // The loop reads past the end of a list, and has to find a slot there.
  std::fill(entries + first * length, entries + share.last_group * length * STAR_GROUP, 0);
  share.reaches.assign(blocks_for(clusters), 0);

  const auto append = [&](unsigned slot, unsigned other, unsigned image) {
    const std::size_t n = count[slot]++;
    if (n < length)
      entries[(slot / STAR_GROUP * length + n) * STAR_GROUP + slot % STAR_GROUP] =
          other * STAR_IMAGES + image;
  };
  const auto is_ours = [&](unsigned a, unsigned b, int image) {
    double distance_sq = 0.0;
    for (int k = 0; k < 3; k++) {
      const double delta = rows.hold[k][a] - rows.hold[k][b] - shifts[image][k];
      distance_sq += delta * delta;
    }
    return distance_sq <= own_reach.at(rows.type[a], 0, rows.type[b]);
  };
  std::uint8_t opposite[FUSE_IMAGES];
  for (int image = 0; image < FUSE_IMAGES; image++) opposite[image] = opposite_image(image);

  const auto add_tile = [&](unsigned i, const Run &run, const Tile &tile) {
    const bool has_i = i * CLUSTER - first < range, has_j = tile.j * CLUSTER - first < range;
    if (!has_i && !has_j) return;
    share.reaches[i / BLOCK] = share.reaches[tile.j / BLOCK] = 1;
    for (unsigned mask = tile.mask; mask; mask &= mask - 1) {
      const unsigned lane = std::countr_zero(mask);
      const unsigned a = i * CLUSTER + lane / CLUSTER, b = tile.j * CLUSTER + lane % CLUSTER;
      if (filters && !is_ours(a, b, run.image)) continue;
      if (has_i) append(a, b, run.image);
      if (has_j) append(b, a, opposite[run.image]);
    }
  };
  // Cluster j never comes before cluster i.
  for (unsigned block = 0; range && block * BLOCK_SLOTS < first + range; block++)
    tiles.for_each_tile(static_cast<int>(block), owned_clusters, add_tile);
  share.longest = range ? *std::max_element(count + first, count + first + range) : 0;
}

void Stars::list(const BlockLists &tiles, const Grid &grid, const BlockRows &rows,
                 const Frame &frame)
{
  clusters = grid.clusters();
  if (static_cast<unsigned>(clusters) > UINT32_MAX / STAR_IMAGES / CLUSTER)
    throw std::runtime_error("too many atoms on one rank for a three-body style; use more ranks");
  const int threads = static_cast<int>(shares.size());
  const long groups = (grid.owned_clusters() * CLUSTER + STAR_GROUP - 1) / STAR_GROUP;
  double shifts[FUSE_IMAGES][3];
  image_shifts(frame, 1.0, shifts);
  counts.reserve(groups * STAR_GROUP);

  for (int longest = room;; room = longest + longest / 8 + 1) {
    neighbors.reserve(groups * STAR_GROUP * room);
    for_each_share(threads, [&](int t) {
      shares[t].first_group = static_cast<int>(groups * t / threads);
      shares[t].last_group = static_cast<int>(groups * (t + 1) / threads);
      fill(shares[t], tiles, grid.owned_clusters(), rows, shifts);
    });
    for (const Share &share : shares) longest = std::max(longest, share.longest);
    if (longest <= room) return;
  }
}

template <class T>
void Stars::add(const TileInput<T> &tiles, const Evaluation &evaluation, double *totals)
{
  const int threads = static_cast<int>(shares.size());
  const std::size_t slots = std::size_t{CLUSTER} * clusters + STAR_GROUP;
  const Triplets &triplets = *potential.triplets();
  points.reserve(sizeof(StarPoint<T>) * slots);
  auto *const out = reinterpret_cast<StarPoint<T> *>(points.data());
  for_each_range(threads, clusters, [&](int begin, int end) {
    const int *const element = triplets.element_of_type.data();
    for (std::size_t c = begin; c < static_cast<std::size_t>(end); c++) {
      const ClusterPos<T> &from = tiles.pos[c];
      for (int a = 0; a < CLUSTER; a++)
        out[c * CLUSTER + a] = {{from.x[0][a], from.x[1][a], from.x[2][a]}, element[from.type[a]]};
    }
  });
  std::fill(out + slots - STAR_GROUP, out + slots, StarPoint<T>{});

  StarInput<T> in{out,
                  {},
                  &std::get<StarTables<T>>(tables),
                  triplets.elements,
                  potential.scales(PRECISION_OF<T>),
                  neighbors.data(),
                  counts.data(),
                  room,
                  potential.reach()};
  for (int image = 0; image < FUSE_IMAGES; image++)
    std::copy_n(tiles.shift[image], 3, in.shifts[image].x);
  const StarLoop<T> loop =
      star_loop<T>(potential.formula(VDW), triplets.elements == 1, evaluation.tally);
  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    share.sums.reserve(sizeof(T) * star_sums(evaluation.tally) * slots);
    share.scratch.reserve(star_scratch_bytes(room));
    std::fill_n(share.totals, SUMS, 0.0);
    loop(in, share.first_group, share.last_group, share.scratch.data(),
         reinterpret_cast<T *>(share.sums.data()), share.totals);
  });
  for (const Share &share : shares)
    for (int n = 0; n < SUMS && evaluation.tally != Tally::None; n++) totals[n] += share.totals[n];
}

template <class T>
void Stars::drain(const Evaluation &evaluation, int first, int last, bool adds,
                  const BlockRows &rows)
{
  const Scales scales = potential.scales(PRECISION_OF<T>);
  const std::size_t width = star_sums(evaluation.tally);
  const int nrows = rows_for(evaluation.tally);
  for (int r = adds ? FORCE_ROWS : 0; r < nrows; r++)
    std::fill(rows.answers[r] + first, rows.answers[r] + last, 0.0);

  for (int from = first, to = 0; from < last; from = to) {
    to = std::min((from / BLOCK_SLOTS + 1) * BLOCK_SLOTS, last);
    for (Share &share : shares) {
      if (!share.reaches[from / BLOCK_SLOTS]) continue;
      T *const sums = reinterpret_cast<T *>(share.sums.data());
      for (int r = 0; r < nrows; r++) {
        const double unit =
            scales.energy * (r < FORCE_ROWS ? evaluation.weight / scales.length : 1.0);
        double *const row = rows.answers[r];
        for (int s = from; s < to; s++) row[s] += unit * sums[s * width + r];
      }
      std::fill(sums + from * width, sums + to * width, T{});
    }
  }
}

template void Stars::add(const TileInput<float> &, const Evaluation &, double *);
template void Stars::add(const TileInput<double> &, const Evaluation &, double *);
template void Stars::drain<float>(const Evaluation &, int, int, bool, const BlockRows &);
template void Stars::drain<double>(const Evaluation &, int, int, bool, const BlockRows &);

double Stars::bytes() const
{
  return neighbors.bytes() + counts.bytes() + points.bytes() + shares[0].sums.bytes();
}

}    // namespace fuse::cpu
