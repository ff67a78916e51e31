#include "cpu/pair_forces.h"

#include "cpu/parallel.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fuse::cpu {

template <class T> PairForces::Tables<T> PairForces::tables_of(const Potential &potential)
{
  return {{potential.force_table<T>(VDW), potential.force_table<T>(COULOMB)},
          potential.list_table<T>(),
          potential.longest_cutsq<T>()};
}

void PairForces::set_potential(const Potential &next)
{
  if (next.name() != potential.name()) sorts = 0;
  potential = next;
  tables = {tables_of<float>(next), tables_of<double>(next)};
  mixed_quantum = next.scales(Precision::Mixed).quantum;
  packed.reset();
}

void PairForces::load(const HostAtoms &host, Links next)
{
  dimension = host.dimension;
  links = std::move(next);
  if (std::abs(host.nlocal - atoms.slots().nlocal) > host.nlocal / 8) sorts = 0;
  atoms.load(host);
}

void PairForces::sort_and_list(Precision precision)
{
  // The density only shapes the clusters, and changes slowly.
  constexpr int SORTS_PER_MEASUREMENT = 32;
  const double reach = sorting_reach(potential.reach(), frame, atoms.slots().natoms);
  if (sorts++ % SORTS_PER_MEASUREMENT == 0)
    grid.measure_density(atoms.slots(), frame, dimension, reach);
  grid.sort(atoms.slots(), frame, dimension, reach, threads);
  atoms.permute(grid);
  std::copy_n(frame.lo, 3, origin.begin());
  packed.reset();
  if (potential.reach() == 0.0) return lists.build_empty(grid);
  const TileFilter *special = links.atoms.empty() ? nullptr : &filter;
  if (special) filter.prepare(links, atoms.slots(), frame, reach);
  if (precision == Precision::Mixed && grid.is_fine())
    lists.build(grid, tile_input(std::get<Tables<float>>(tables).list), special);
  else
    lists.build(grid, tile_input(std::get<Tables<double>>(tables).list), special);
  if (CHECKS_INDEXES) check_pairs(listed_pairs(), atoms.slots().nlocal, atoms.slots().natoms);
}

void PairForces::reserve_positions(Precision precision)
{
  positions.reserve(
      grid.clusters() *
      (precision == Precision::Mixed ? sizeof(ClusterPos<float>) : sizeof(ClusterPos<double>)));
}

void PairForces::pack_clusters(int first, int last, Precision precision)
{
  void *start = positions.data();
  if (precision == Precision::Mixed)
    pack_positions(atoms.rows_from(first), last - first, origin, mixed_quantum,
                   static_cast<ClusterPos<float> *>(start) + first);
  else
    pack_positions(atoms.rows_from(first), last - first,
                   static_cast<ClusterPos<double> *>(start) + first);
}

template <class T> TileInput<T> PairForces::tile_input(const TypeTable<T> &table)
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

Lookahead PairForces::lookahead(int block, const BlockRows &rows, const Pass &tail) const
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

void PairForces::finish_block(const Sweep &sweep, int block, const BlockRows &rows, Worker &worker)
{
  const int first = block * BLOCK, last = block_end(block, grid.owned_clusters());
  worker.triggered |= run_pass(sweep.pass, rows, (last - first) * CLUSTER,
                               worker.results.data() + sweep.tally_results());
  if (sweep.pass.moves()) pack_clusters(first, last, sweep.precision);
}

void PairForces::complete_halo()
{
  if (!atoms.send_halo()) return;
  atoms.receive_halo();
  if (packed) pack_clusters(grid.owned_clusters(), grid.clusters(), *packed);
}

template <class T> ForceLoops<T> PairForces::prepare(const Sweep &sweep, ForceInput<T> &in)
{
  const Evaluation &evaluation = *sweep.forces;
  const Tables<T> &own = std::get<Tables<T>>(tables);
  in.tiles = tile_input(own.force[VDW]);
  in.scales = potential.scales(sweep.precision);
  std::copy_n(evaluation.special_weight.begin(), 4, in.weights[VDW]);
  std::copy_n(evaluation.special_coulomb.begin(), 4, in.weights[COULOMB]);
  ForceLoops<T> loops = lj_loops(own.force[VDW], evaluation.tally);
  if (potential.formula(VDW) == "lj_cut" && !potential.has(COULOMB)) return loops;

  in.coulomb_table = &own.force[COULOMB];
  in.charges = potential.has(COULOMB) ? atoms.charges<T>() : nullptr;
  in.longest_cutsq = own.longest_cutsq;
  loops.add = batch_loop(potential, evaluation.tally, in);
  return loops;
}

template <class T> void PairForces::add_forces(const Sweep &sweep)
{
  const bool ghosts_are_coming = atoms.send_halo();
  const Evaluation &evaluation = *sweep.forces;
  ForceInput<T> in{};
  const ForceLoops<T> loops = prepare(sweep, in);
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
      if (!sweep.keeps_forces && !evaluation.adds && !lists.is_late[block])
        for (int k = 0; k < FORCE_ROWS; k++) rows.answers[ROW_F + k] = passing[k];
      loops.drain(in.scales, worker.wide.data(), first, last, rows.answers,
                  evaluation.adds ? FORCE_ROWS : 0);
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
          loops.drain(in.scales, workers[other].wide.data(), first, last, rows.answers,
                      ANSWER_ROWS);
      finish_block(sweep, block, rows, workers[t]);
    }
  });
}

void PairForces::run(const Sweep &sweep, double *results)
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
  for (int n = 0, count = sweep.results(); n < count; n++)
    for (const Worker &worker : workers) results[n] += worker.results[n];
}

bool PairForces::triggered() const
{
  return std::any_of(workers.begin(), workers.end(),
                     [](const Worker &worker) { return worker.triggered; });
}

double PairForces::bytes() const
{
  return atoms.bytes() + grid.bytes() + lists.bytes() + positions.bytes() + workers[0].wide.bytes();
}

}    // namespace fuse::cpu
