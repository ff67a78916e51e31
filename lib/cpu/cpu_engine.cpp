#include "cpu/cpu_engine.h"

#include "cpu/atom_rows.h"
#include "cpu/loops.h"
#include "cpu/parallel.h"
#include "cpu/tile_filter.h"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace fuse::cpu {
namespace {

// One thread's share of the blocks, and its working memory. Aligned so that no two threads write
// to one cache line.
struct alignas(64) Share {
  int first_block = 0, last_block = 0;
  std::vector<char> reaches;    // by block: whether this share's tiles put forces there
  ZeroedArray<char> wide;
  ZeroedArray<int> warm_until;    // by cluster
  std::vector<std::uint32_t> cold;
  SearchScratch scratch;
  BlockList filtered;
  std::array<double, SUMS + Pass::MAX_SUMS> results{};
  bool triggered = false;
};

template <class T> struct Tables {
  TypeTable<T> force, list;
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(int threads) : threads(threads), atoms(threads), shares(threads) {}

  // Padding can make four slots of an atom, and slots are counted in an int.
  int max_atoms(bool) const override { return (1 << 29) - BLOCK_SLOTS; }
  std::string describe() const override;
  double host_bytes() const override;

  void set_potential(const Potential &next) override;
  void set_frame(const Frame &next) override { frame = next; }
  void arrange(const HostAtoms &host, const Frame &box, Links next, Precision precision) override;
  void take_charge(int columns, int images) override { atoms.take_charge(columns, images); }
  bool rearrange(Precision precision) override;

  void upload(Field field, const double *values) override;
  void upload(Label label, const int *values) override;
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void run(const Sweep &sweep) override;
  std::vector<double> collect() override { return std::exchange(results, {}); }
  bool triggered() override;

 private:
  static int blocks_for(int clusters) { return (clusters + BLOCK - 1) / BLOCK; }
  static int block_end(int block, int clusters) { return std::min((block + 1) * BLOCK, clusters); }

  void sort_and_list(Precision precision);
  template <class T> void build_lists();
  void divide_work();
  // A cluster takes about 700 bytes a step, and prefetching costs 5% where L3 holds them all.
  bool exceeds_cache() const { return grid.clusters() > 30000; }
  void find_cold_clusters(Share &share);
  Lookahead lookahead(int block, const BlockRows &rows, const Pass &tail) const;
  void reserve_positions(Precision precision);
  void pack_block(int block, Precision precision);
  template <class T> TileInput<T> tile_input(const TypeTable<T> &table);
  template <class T> void add_forces(const Sweep &sweep);
  void finish_block(const Sweep &sweep, int block, const BlockRows &rows, Share &share);

  const int threads;
  Potential potential;
  std::tuple<Tables<float>, Tables<double>> tables;
  double mixed_quantum = 1.0;
  Frame frame{};
  Vec3 origin{};    // of fixed-point coordinates; it stays put while the box changes
  int dimension = 3;
  Links links;
  AtomRows atoms;
  Grid grid;
  TileFilter filter;
  int sorts = 0;

  ZeroedArray<char> positions;        // ClusterPos of one precision
  std::optional<Precision> packed;    // that precision, while they match the rows
  std::vector<BlockList> lists;
  std::vector<char> contested;    // by block: another share puts forces there, or reads it
  std::vector<Share> shares;
  std::vector<double> results;
};

std::string CpuEngine::describe() const
{
  return std::string(instruction_set()) + ", " + std::to_string(threads) +
      (threads == 1 ? " thread" : " threads");
}

double CpuEngine::host_bytes() const
{
  double total = atoms.bytes() + grid.bytes() + positions.bytes() + shares[0].wide.bytes();
  for (const BlockList &list : lists)
    total += static_cast<double>(sizeof list + sizeof(Tile) * list.tiles.capacity() +
                                 sizeof(Run) * list.runs.capacity());
  return total;
}

void CpuEngine::set_potential(const Potential &next)
{
  potential = next;
  tables = {{next.force_table<float>(), next.list_table<float>()},
            {next.force_table<double>(), next.list_table<double>()}};
  mixed_quantum = next.scales(Precision::Mixed).quantum;
  packed.reset();
}

void CpuEngine::upload(Field field, const double *values)
{
  atoms.upload(field, values);
  if (field == POSITION) packed.reset();
}

void CpuEngine::upload(Label label, const int *values)
{
  atoms.upload(label, values);
  if (label == Label::Type) packed.reset();
}

void CpuEngine::arrange(const HostAtoms &host, const Frame &box, Links next, Precision precision)
{
  frame = box;
  dimension = host.dimension;
  links = std::move(next);
  if (std::abs(host.nlocal - atoms.slots().nlocal) > host.nlocal / 8) sorts = 0;
  atoms.load(host);
  sort_and_list(precision);
}

bool CpuEngine::rearrange(Precision precision)
{
  packed.reset();
  if (!atoms.wrap(frame)) return false;
  sort_and_list(precision);
  return true;
}

void CpuEngine::sort_and_list(Precision precision)
{
  // The density only shapes the clusters, and changes slowly.
  constexpr int SORTS_PER_MEASUREMENT = 32;
  const double reach = potential.reach() > 0.0 ? potential.reach() : thickness(frame, 0);
  if (sorts++ % SORTS_PER_MEASUREMENT == 0)
    grid.measure_density(atoms.slots(), frame, dimension, reach);
  grid.sort(atoms.slots(), frame, dimension, reach, threads);
  atoms.permute(grid);
  std::copy_n(frame.lo, 3, origin.begin());
  packed.reset();
  if (!links.atoms.empty()) filter.prepare(links, atoms.slots(), frame);
  if (precision == Precision::Mixed && grid.is_fine())
    build_lists<float>();
  else
    build_lists<double>();
  divide_work();
}

void CpuEngine::reserve_positions(Precision precision)
{
  positions.reserve(
      grid.clusters() *
      (precision == Precision::Mixed ? sizeof(ClusterPos<float>) : sizeof(ClusterPos<double>)));
}

void CpuEngine::pack_block(int block, Precision precision)
{
  const int first = block * BLOCK, count = block_end(block, grid.clusters()) - first;
  void *start = positions.data();
  if (precision == Precision::Mixed)
    pack_positions(atoms.block(block), count, origin, mixed_quantum,
                   static_cast<ClusterPos<float> *>(start) + first);
  else
    pack_positions(atoms.block(block), count, static_cast<ClusterPos<double> *>(start) + first);
}

template <class T> TileInput<T> CpuEngine::tile_input(const TypeTable<T> &table)
{
  if (packed != PRECISION_OF<T>) {
    reserve_positions(PRECISION_OF<T>);
    for_each_range(threads, blocks_for(grid.clusters()), [&](int begin, int end) {
      for (int block = begin; block < end; block++) pack_block(block, PRECISION_OF<T>);
    });
    packed = PRECISION_OF<T>;
  }
  TileInput<T> in{reinterpret_cast<const ClusterPos<T> *>(positions.data()), &table, {}};
  image_shifts(frame, mixed_quantum, in.shift);
  return in;
}

template <class T> void CpuEngine::build_lists()
{
  const TypeTable<T> &table = std::get<Tables<T>>(tables).list;
  const TileInput<T> in = tile_input(table);
  const SearchLoop<T> search = search_loop(table);
  const int blocks = blocks_for(grid.owned_clusters());
  lists.resize(blocks);
  std::atomic<int> next{0};
  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    for (int block = next++; block < blocks; block = next++) {
      const int first = block * BLOCK, last = block_end(block, grid.owned_clusters());
      search(grid, in, first, last, share.scratch);
      const BlockList *found = &share.scratch.list;
      if (!links.atoms.empty()) {
        filter.apply(*found, first, last, share.filtered);
        found = &share.filtered;
      }
      BlockList &list = lists[block];
      const std::size_t size = found->runs.empty() ? 0 : found->runs.back().end;
      list.tiles.clear();
      if (size > list.tiles.capacity()) list.tiles.reserve(size + size / 16);
      list.tiles.assign(found->tiles.data(), found->tiles.data() + size);
      list.runs = found->runs;
      std::copy_n(found->run_end, last - first, list.run_end);
    }
  });
}

// Gives each thread a range of blocks with an equal number of tiles.
void CpuEngine::divide_work()
{
  const int blocks = static_cast<int>(lists.size());
  const auto cost = [&](int block) { return lists[block].tiles.size() + 4 * BLOCK; };
  std::size_t total = 0, done = 0;
  for (int block = 0; block < blocks; block++) total += cost(block);
  for (int t = 0, block = 0; t < threads; t++) {
    shares[t].first_block = block;
    for (; block < blocks && done < total * (t + 1) / threads; block++) done += cost(block);
    shares[t].last_block = block;
  }

  if (exceeds_cache()) for_each_share(threads, [&](int t) { find_cold_clusters(shares[t]); });
  contested.assign(blocks, 0);
  if (threads == 1) return;
  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    share.reaches.assign(blocks_for(grid.clusters()), 0);
    for (int block = share.first_block; block < share.last_block; block++)
      for (const Tile &tile : lists[block].tiles) share.reaches[tile.j / BLOCK] = 1;
  });
  for (const Share &share : shares)
    for (int block = share.last_block; block < blocks; block++)
      if (share.reaches[block]) contested[block] = 1;
}

void CpuEngine::find_cold_clusters(Share &share)
{
  // About as many blocks as pass through a core's L2 cache before a line is evicted.
  constexpr int WARM_BLOCKS = 12;
  share.warm_until.reserve(grid.clusters());
  int *const warm_until = share.warm_until.data();
  std::vector<std::uint32_t> &found = share.cold;
  for (int block = share.first_block; block < share.last_block; block++) {
    BlockList &list = lists[block];
    if (found.size() < list.tiles.size()) found.resize(list.tiles.size());
    std::uint32_t *out = found.data();
    for (const Tile &tile : list.tiles) {
      *out = tile.j;
      // Entries left from earlier lists can only cost a prefetch.
      out += static_cast<unsigned>(warm_until[tile.j] - block) > WARM_BLOCKS;
      warm_until[tile.j] = block + WARM_BLOCKS;
    }
    list.cold.assign(found.data(), out);
  }
}

Lookahead CpuEngine::lookahead(int block, const BlockRows &rows, const Pass &tail) const
{
  Lookahead ahead;
  if (!exceeds_cache() || block + 1 == static_cast<int>(lists.size())) return ahead;
  ahead.next = &lists[block + 1];
  if (tail.stages.empty()) return ahead;
  for (const double *row : rows.state) ahead.rows[ahead.nrows++] = row;
  for (int k = 0; k < 3 && tail.watches(); k++) ahead.rows[ahead.nrows++] = rows.hold[k];
  return ahead;
}

void CpuEngine::finish_block(const Sweep &sweep, int block, const BlockRows &rows, Share &share)
{
  const int slots = (block_end(block, grid.owned_clusters()) - block * BLOCK) * CLUSTER;
  share.triggered |=
      run_pass(sweep.pass, rows, slots, share.results.data() + sweep.tally_results());
  if (sweep.pass.moves()) pack_block(block, sweep.precision);
}

template <class T> void CpuEngine::add_forces(const Sweep &sweep)
{
  const Evaluation &evaluation = *sweep.forces;
  const TypeTable<T> &table = std::get<Tables<T>>(tables).force;
  const ForceInput<T> in{tile_input(table), potential.scales(sweep.precision),
                         evaluation.special_weight};
  const ForceLoops<T> loops = force_loops(potential.formula(), table, evaluation.tally);
  const int nrows = evaluation.tally == Tally::PerAtom ? ANSWER_ROWS : FORCE_ROWS;
  const int owned = grid.owned_clusters();
  atoms.reserve_answers(nrows);

  for_each_share(threads, [&](int t) {
    Share &share = shares[t];
    share.wide.reserve(WIDE_BYTES * nrows * owned);
    alignas(64) double passing[FORCE_ROWS][BLOCK_SLOTS] = {};
    for (int block = share.first_block; block < share.last_block; block++) {
      const int first = block * BLOCK, last = block_end(block, owned);
      BlockRows rows = atoms.block(block);
      loops.add(in, lists[block], lookahead(block, rows, sweep.pass), first, last,
                share.wide.data(), share.results.data());
      if (!sweep.keeps_forces && !contested[block])
        for (int k = 0; k < FORCE_ROWS; k++) rows.answers[ROW_F + k] = passing[k];
      loops.drain(in.scales, share.wide.data(), first, last, rows.answers, false);
      if (!contested[block]) finish_block(sweep, block, rows, share);
    }
  });
  if (threads == 1) return;

  // Blocks that several threads reach wait until all are done, and sum in a fixed order.
  std::vector<int> waiting;
  for (int block = 0; block < static_cast<int>(lists.size()); block++)
    if (contested[block]) waiting.push_back(block);
  for_each_share(threads, [&](int t) {
    for (std::size_t n = waiting.size() * t / threads; n < waiting.size() * (t + 1) / threads;
         n++) {
      const int block = waiting[n];
      const BlockRows rows = atoms.block(block);
      for (const Share &other : shares)
        if (other.last_block <= block && other.reaches[block])
          loops.drain(in.scales, other.wide.data(), block * BLOCK, block_end(block, owned),
                      rows.answers, true);
      finish_block(sweep, block, rows, shares[t]);
    }
  });
}

void CpuEngine::run(const Sweep &sweep)
{
  for (Share &share : shares) {
    share.results = {};
    share.triggered = false;
  }
  if (!sweep.forces) {
    if (sweep.pass.moves()) {
      reserve_positions(sweep.precision);
      packed = sweep.precision;
    }
    for_each_share(threads, [&](int t) {
      for (int block = shares[t].first_block; block < shares[t].last_block; block++)
        finish_block(sweep, block, atoms.block(block), shares[t]);
    });
  } else if (sweep.precision == Precision::Mixed) {
    add_forces<float>(sweep);
  } else {
    add_forces<double>(sweep);
  }
  for (int n = 0, count = sweep.results(); n < count; n++) {
    results.push_back(0.0);
    for (const Share &share : shares) results.back() += share.results[n];
  }
}

bool CpuEngine::triggered()
{
  return std::any_of(shares.begin(), shares.end(), [](const Share &s) { return s.triggered; });
}

}    // namespace
}    // namespace fuse::cpu

std::unique_ptr<fuse::Engine> fuse::make_cpu_engine(int threads, const std::string &widest)
{
  // Highway numbers its targets from the best to the worst.
  const std::map<std::string, std::int64_t> limits{
      {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"scalar", HWY_EMU128}};
  hwy::DisableTargets(limits.count(widest) ? limits.at(widest) - 1 : 0);
  return std::make_unique<cpu::CpuEngine>(threads);
}
