#include "cpu/cpu_engine.h"

#include "cpu/atom_rows.h"
#include "cpu/block_lists.h"
#include "cpu/parallel.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace fuse::cpu {
namespace {

// What one thread gathers in a sweep. Aligned so that no two threads write to one cache line.
struct alignas(64) Worker {
  ZeroedArray<char> wide;
  std::array<double, SUMS + Pass::MAX_SUMS> results{};
  bool triggered = false;
};

template <class T> struct Tables {
  TypeTable<T> force, list;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(int threads, CellLayout layout) :
      threads(threads), atoms(threads), grid(layout), lists(threads), workers(threads)
  {
  }

  // Padding can make four slots of an atom, and slots are counted in an int.
  int max_atoms(bool) const override { return (1 << 29) - BLOCK_SLOTS; }
  std::string describe() const override;
  double host_bytes() const override;

  void set_potential(const Potential &next) override;
  void set_frame(const Frame &next) override;
  void arrange(const HostAtoms &host, const Frame &box, Links next, Precision precision) override;
  void take_charge(int columns, int images) override { atoms.take_charge(columns, images); }
  bool rearrange(Precision precision) override;
  std::vector<ListedPair> listed_pairs() override { return lists.pairs(grid, atoms.slots()); }

  void upload(Field field, const double *values) override;
  void upload(Label label, const int *values) override;
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void run(const Sweep &sweep) override;
  std::vector<double> collect() override { return std::exchange(results, {}); }
  bool triggered() override;

 private:
  void sort_and_list(Precision precision);
  void reserve_positions(Precision precision);
  void pack_clusters(int first, int last, Precision precision);
  template <class T> TileInput<T> tile_input(const TypeTable<T> &table);
  Lookahead lookahead(int block, const BlockRows &rows, const Pass &tail) const;
  template <class T> void add_forces(const Sweep &sweep);
  void finish_block(const Sweep &sweep, int block, const BlockRows &rows, Worker &worker);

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
  BlockLists lists;
  int sorts = 0;

  ZeroedArray<char> positions;        // ClusterPos of one precision
  std::optional<Precision> packed;    // that precision, while they match the rows
  std::vector<Worker> workers;
  std::vector<double> results;
};

std::string CpuEngine::describe() const
{
  return std::string(instruction_set()) + ", " + std::to_string(threads) +
      (threads == 1 ? " thread" : " threads") +
      (grid.is_sparse() ? ", cells sparse" : ", cells dense");
}

double CpuEngine::host_bytes() const
{
  return atoms.bytes() + grid.bytes() + lists.bytes() + positions.bytes() + workers[0].wide.bytes();
}

void CpuEngine::set_potential(const Potential &next)
{
  potential = next;
  tables = {{next.force_table<float>(), next.list_table<float>()},
            {next.force_table<double>(), next.list_table<double>()}};
  mixed_quantum = next.scales(Precision::Mixed).quantum;
  packed.reset();
}

void CpuEngine::set_frame(const Frame &next)
{
  frame = next;
  atoms.ghosts.note_moved();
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
  const TileFilter *special = links.atoms.empty() ? nullptr : &filter;
  if (special) filter.prepare(links, atoms.slots(), frame);
  if (precision == Precision::Mixed && grid.is_fine())
    lists.build(grid, tile_input(std::get<Tables<float>>(tables).list), special);
  else
    lists.build(grid, tile_input(std::get<Tables<double>>(tables).list), special);
  if (CHECKS_INDEXES) check_pairs(listed_pairs(), atoms.slots().nlocal, atoms.slots().natoms);
}

void CpuEngine::reserve_positions(Precision precision)
{
  positions.reserve(
      grid.clusters() *
      (precision == Precision::Mixed ? sizeof(ClusterPos<float>) : sizeof(ClusterPos<double>)));
}

void CpuEngine::pack_clusters(int first, int last, Precision precision)
{
  void *start = positions.data();
  if (precision == Precision::Mixed)
    pack_positions(atoms.rows_from(first), last - first, origin, mixed_quantum,
                   static_cast<ClusterPos<float> *>(start) + first);
  else
    pack_positions(atoms.rows_from(first), last - first,
                   static_cast<ClusterPos<double> *>(start) + first);
}

template <class T> TileInput<T> CpuEngine::tile_input(const TypeTable<T> &table)
{
  if (packed != PRECISION_OF<T>) {
    reserve_positions(PRECISION_OF<T>);
    for_each_range(threads, blocks_for(grid.clusters()), [&](int begin, int end) {
      for (int block = begin; block < end; block++)
        pack_clusters(block * BLOCK, block_end(block, grid.clusters()), PRECISION_OF<T>);
    });
    packed = PRECISION_OF<T>;
  }
  TileInput<T> in{reinterpret_cast<const ClusterPos<T> *>(positions.data()), &table, {}};
  image_shifts(frame, mixed_quantum, in.shift);
  return in;
}

Lookahead CpuEngine::lookahead(int block, const BlockRows &rows, const Pass &tail) const
{
  Lookahead ahead;
  if (!lists.prefetches || block + 1 == static_cast<int>(lists.owned.size())) return ahead;
  ahead.next = &lists.owned[block + 1];
  if (tail.stages.empty()) return ahead;
  for (int r = tail.reads() & USES_X ? ROW_X : ROW_V; r < STATE_ROWS; r++)
    ahead.rows[ahead.nrows++] = rows.state[r];
  for (int k = 0; k < 3 && tail.watches(); k++) ahead.rows[ahead.nrows++] = rows.hold[k];
  return ahead;
}

void CpuEngine::finish_block(const Sweep &sweep, int block, const BlockRows &rows, Worker &worker)
{
  const int first = block * BLOCK, last = block_end(block, grid.owned_clusters());
  worker.triggered |= run_pass(sweep.pass, rows, (last - first) * CLUSTER,
                               worker.results.data() + sweep.tally_results());
  if (sweep.pass.moves()) pack_clusters(first, last, sweep.precision);
}

template <class T> void CpuEngine::add_forces(const Sweep &sweep)
{
  const bool ghosts_are_coming = atoms.send_halo();
  const Evaluation &evaluation = *sweep.forces;
  const TypeTable<T> &table = std::get<Tables<T>>(tables).force;
  const ForceInput<T> in{tile_input(table), potential.scales(sweep.precision),
                         evaluation.special_weight};
  const ForceLoops<T> loops = force_loops(potential.formula(), table, evaluation.tally);
  const int nrows = evaluation.tally == Tally::PerAtom ? ANSWER_ROWS : FORCE_ROWS;
  const int owned = grid.owned_clusters();
  atoms.reserve_answers(nrows);

  for_each_share(threads, [&](int t) {
    Worker &worker = workers[t];
    worker.wide.reserve(WIDE_BYTES * nrows * owned);
    alignas(64) double passing[FORCE_ROWS][BLOCK_SLOTS] = {};
    for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++) {
      const int first = block * BLOCK, last = block_end(block, owned);
      BlockRows rows = atoms.rows_from(first);
      loops.add(in, lists.owned[block], lookahead(block, rows, sweep.pass), first, last,
                worker.wide.data(), worker.results.data());
      if (!sweep.keeps_forces && !lists.is_late[block])
        for (int k = 0; k < FORCE_ROWS; k++) rows.answers[ROW_F + k] = passing[k];
      loops.drain(in.scales, worker.wide.data(), first, last, rows.answers, false);
      if (!lists.is_late[block]) finish_block(sweep, block, rows, worker);
    }
  });

  if (ghosts_are_coming) {
    atoms.receive_halo();
    pack_clusters(owned, grid.clusters(), sweep.precision);
  }
  if (lists.late.empty()) return;
  // Each late block has one thread, which adds the others' parts in a fixed order.
  for_each_share(threads, [&](int t) {
    for (std::size_t n = lists.late.size() * t / threads; n < lists.late.size() * (t + 1) / threads;
         n++) {
      const int block = lists.late[n], first = block * BLOCK, last = block_end(block, owned);
      const BlockRows rows = atoms.rows_from(first);
      const bool has_ghosts = !lists.ghosts[block].runs.empty();
      if (has_ghosts)
        loops.add(in, lists.ghosts[block], {}, first, last, workers[t].wide.data(),
                  workers[t].results.data());
      for (int other = 0; other < threads; other++)
        if (lists.shares[other].reaches[block] || (other == t && has_ghosts))
          loops.drain(in.scales, workers[other].wide.data(), first, last, rows.answers, true);
      finish_block(sweep, block, rows, workers[t]);
    }
  });
}

void CpuEngine::run(const Sweep &sweep)
{
  if (CHECKS_INDEXES) atoms.check(sweep.pass, std::get<Tables<double>>(tables).list.ntypes);
  for (Worker &worker : workers) {
    worker.results = {};
    worker.triggered = false;
  }
  if (!sweep.forces) {
    if (sweep.pass.moves() && packed != sweep.precision) packed.reset();
    if (sweep.pass.moves()) reserve_positions(sweep.precision);
    for_each_share(threads, [&](int t) {
      for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++)
        finish_block(sweep, block, atoms.rows_from(block * BLOCK), workers[t]);
    });
  } else if (sweep.precision == Precision::Mixed) {
    add_forces<float>(sweep);
  } else {
    add_forces<double>(sweep);
  }
  if (sweep.pass.moves()) atoms.ghosts.note_moved();
  for (int n = 0, count = sweep.results(); n < count; n++) {
    results.push_back(0.0);
    for (const Worker &worker : workers) results.back() += worker.results[n];
  }
}

bool CpuEngine::triggered()
{
  return std::any_of(workers.begin(), workers.end(),
                     [](const Worker &worker) { return worker.triggered; });
}

}    // namespace
}    // namespace fuse::cpu

std::unique_ptr<fuse::Engine> fuse::make_cpu_engine(int threads, const std::string &widest,
                                                    CellLayout layout)
{
  // Highway numbers its targets from the best to the worst.
  const std::map<std::string, std::int64_t> limits{
      {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"scalar", HWY_EMU128}};
  hwy::DisableTargets(limits.count(widest) ? limits.at(widest) - 1 : 0);
  return std::make_unique<cpu::CpuEngine>(threads, layout);
}
