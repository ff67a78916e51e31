#include "cpu/pair_forces.h"

#include "cpu/parallel.h"
#include "plan/rows_for.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fuse::cpu {

template <class T> PairForces::Tables<T> PairForces::tables_of(const Potential &potential)
{
  return {{potential.force_table<T>(VDW), potential.force_table<T>(COULOMB)},
          potential.longest_cutsq<T>(),
          potential.knots<T>()};
}

void PairForces::set_potential(const Potential &next)
{
  if (next.name() != potential.name()) sorts = 0;
  potential = next;
  list_tables = {next.list_table<float>(), next.list_table<double>()};
  layers.resize(next.layers());
  for (int n = 0; n < next.layers(); n++) {
    const Potential &layer = next.layer(n);
    std::unique_ptr<Stars> &stars = layers[n].stars;
    layers[n].tables = {tables_of<float>(layer), tables_of<double>(layer)};
    if (!layer.triplets()) stars.reset();
    if (layer.triplets() && !stars) stars = std::make_unique<Stars>(threads);
    if (stars) stars->set_potential(layer, next.layers() > 1);
  }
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
  const TileFilter *special = links.atoms.empty() || potential.reach() == 0.0 ? nullptr : &filter;
  if (special) filter.prepare(links, atoms.slots(), frame, reach);
  if (potential.reach() == 0.0)
    lists.build_empty(grid);
  else if (precision == Precision::Mixed && grid.is_fine())
    lists.build(grid, tile_input(std::get<TypeTable<float>>(list_tables)), special);
  else
    lists.build(grid, tile_input(std::get<TypeTable<double>>(list_tables)), special);
  for (const Layer &layer : layers)
    if (layer.stars) layer.stars->list(lists, grid, atoms.rows_from(0), frame);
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
  const Potential &layer = potential.layer(evaluation.layer);
  const Tables<T> &own = std::get<Tables<T>>(layers[evaluation.layer].tables);
  in.tiles = tile_input(own.force[VDW]);
  in.scales = potential.scales(sweep.precision);
  in.scales.weight = evaluation.weight;
  std::copy_n(evaluation.special_weight.begin(), 4, in.weights[VDW]);
  std::copy_n(evaluation.special_coulomb.begin(), 4, in.weights[COULOMB]);
  ForceLoops<T> loops = lj_loops(own.force[VDW], evaluation.tally);
  if (layer.formula(VDW) == "lj_cut" && !layer.has(COULOMB)) return loops;

  in.coulomb_table = &own.force[COULOMB];
  in.charges = layer.has(COULOMB) ? atoms.charges<T>() : nullptr;
  in.curves = own.curves.data();
  in.longest_cutsq = own.longest_cutsq;
  in.to_rsq = static_cast<T>(in.scales.to_rsq());
  loops.add = batch_loop(layer, evaluation.tally, in);
  return loops;
}

template <class Action> void PairForces::for_each_block(Action action)
{
  for_each_share(threads, [&](int t) {
    for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++)
      action(block, atoms.rows_from(block * BLOCK), workers[t]);
  });
}

// Calls finish(block, rows, worker) as soon as the sums of a block are whole.
template <class T, class Finish>
void PairForces::walk(const Sweep &sweep, const ForceInput<T> &in, const ForceLoops<T> &loops,
                      Sums sums, Finish finish)
{
  const bool ghosts_are_coming = atoms.send_halo(), densities = sums == Sums::Densities;
  const int nrows = rows_for(sweep.forces->tally);
  const int owned = grid.owned_clusters();
  const Scales scales = densities ? Scales() : in.scales;
  const Pass nothing;
  const auto rows_from = [&](int cluster) {
    BlockRows rows = atoms.rows_from(cluster);
    if (densities) rows.answers[0] = embedded.data() + std::size_t{CLUSTER} * cluster;
    return rows;
  };
  atoms.reserve_answers(nrows);

  for_each_share(threads, [&](int t) {
    Worker &worker = workers[t];
    worker.wide.reserve(WIDE_BYTES * nrows * owned);
    alignas(64) double passing[FORCE_ROWS][BLOCK_SLOTS] = {};
    for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++) {
      const int first = block * BLOCK, last = block_end(block, owned);
      BlockRows rows = rows_from(first);
      loops.add(in, lists.owned[block], lookahead(block, rows, densities ? nothing : sweep.pass),
                first, last, worker.wide.data(), worker.results.data());
      if (sums == Sums::Passing && !lists.is_late[block])
        for (int k = 0; k < FORCE_ROWS; k++) rows.answers[ROW_F + k] = passing[k];
      loops.drain(scales, worker.wide.data(), first, last, rows.answers,
                  sweep.forces->adds && !densities ? FORCE_ROWS : 0);
      if (!lists.is_late[block]) finish(block, rows, worker);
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
      const BlockRows rows = rows_from(first);
      const bool has_ghosts = !lists.ghosts[block].runs.empty();
      if (has_ghosts)
        loops.add(in, lists.ghosts[block], {}, first, last, workers[t].wide.data(),
                  workers[t].results.data());
      for (int other = 0; other < threads; other++)
        if (lists.shares[other].reaches[block] || (other == t && has_ghosts))
          loops.drain(scales, workers[other].wide.data(), first, last, rows.answers, ANSWER_ROWS);
      finish(block, rows, workers[t]);
    }
  });
}

// Sets in.slopes, for the ghosts too.
template <class T>
void PairForces::embed(const Sweep &sweep, ForceInput<T> &in, ForceLoops<T> loops)
{
  embedded.reserve(atoms.padded());
  embedding_energy.reserve(atoms.padded());
  slopes.reserve(sizeof(T) * atoms.padded());
  T *const out = reinterpret_cast<T *>(slopes.data());
  const EmbeddingLoops<T> embedding = embedding_loops(*in.tiles.table);
  std::tie(loops.add, loops.drain) = std::tie(embedding.add_densities, loops.drain_one);
  walk(sweep, in, loops, Sums::Densities, [&](int block, const BlockRows &rows, Worker &) {
    const int first = block * BLOCK_SLOTS;
    embedding.embed(in, rows.type, std::min(BLOCK_SLOTS, atoms.owned_slots() - first),
                    rows.answers[0], out + first, embedding_energy.data() + first);
  });
  atoms.relay(&embedded, 1);
  for (int s = atoms.owned_slots(); s < atoms.slots().count; s++)
    out[s] = static_cast<T>(embedded[s]);
  in.slopes = out;
}

void PairForces::add_embedding_energy(const Sweep &sweep, double unit, int block,
                                      const BlockRows &rows, Worker &worker) const
{
  const int first = block * BLOCK_SLOTS, *const index = atoms.slots().index + first;
  for (int s = 0; s < std::min(BLOCK_SLOTS, atoms.owned_slots() - first); s++) {
    const double energy = index[s] < 0 ? 0.0 : unit * embedding_energy[first + s];
    worker.results[SUM_ENERGY] += energy;
    if (sweep.forces->tally == Tally::PerAtom) rows.answers[ROW_ENERGY][s] += energy;
  }
}

template <class T> void PairForces::add_stars(const Sweep &sweep, Stars &stars)
{
  const Evaluation &evaluation = *sweep.forces;
  const int nrows = rows_for(evaluation.tally);
  complete_halo();
  atoms.reserve_answers(nrows);
  stars.add(tile_input(std::get<TypeTable<T>>(list_tables)), evaluation, workers[0].results.data());

  const BlockRows all = atoms.rows_from(0);
  const int owned = atoms.owned_slots();
  // Ghosts take forces too, and until those are back no atom's is known to be whole.
  const bool waits = atoms.ghosts.relay;
  for_each_block([&](int block, const BlockRows &rows, Worker &worker) {
    stars.drain<T>(evaluation, block * BLOCK_SLOTS, std::min((block + 1) * BLOCK_SLOTS, owned),
                   evaluation.adds, all);
    if (!waits) finish_block(sweep, block, rows, worker);
  });
  if (!waits) return;
  stars.drain<T>(evaluation, owned, atoms.slots().count, false, all);
  atoms.relay_back(atoms.rows_of(FORCE), nrows);
  for_each_block([&](int block, const BlockRows &rows, Worker &worker) {
    finish_block(sweep, block, rows, worker);
  });
}

template <class T> void PairForces::add_forces(const Sweep &sweep)
{
  const Evaluation &evaluation = *sweep.forces;
  if (Stars *stars = layers[evaluation.layer].stars.get()) return add_stars<T>(sweep, *stars);

  std::atomic<bool> is_off_curve{false};
  ForceInput<T> in{};
  in.is_off_curve = &is_off_curve;
  const ForceLoops<T> loops = prepare(sweep, in);
  const bool embeds = potential.layer(evaluation.layer).embeds();
  const bool has_energy = evaluation.tally >= Tally::Global;
  if (embeds) embed(sweep, in, loops);
  walk(sweep, in, loops, sweep.keeps_forces || evaluation.adds ? Sums::Kept : Sums::Passing,
       [&](int block, const BlockRows &rows, Worker &worker) {
         if (embeds && has_energy)
           add_embedding_energy(sweep, in.scales.energy, block, rows, worker);
         finish_block(sweep, block, rows, worker);
       });
  if (is_off_curve && !embeds) troubles.push_back({FUSE_TABLE_TROUBLE, 0, evaluation.step, -1.0});
  if (is_off_curve && embeds && has_energy)
    troubles.push_back({FUSE_DENSITY_TROUBLE, 0, evaluation.step, 1.0});
}

void PairForces::run(const Sweep &sweep, double *results)
{
  if (CHECKS_INDEXES) atoms.check(sweep.pass, potential.ntypes());
  for (Worker &worker : workers) {
    worker.results = {};
    worker.triggered = false;
  }
  if (!sweep.forces) {
    if (sweep.pass.moves() && packed != sweep.precision) packed.reset();
    if (sweep.pass.moves()) reserve_positions(sweep.precision);
    for_each_block([&](int block, const BlockRows &rows, Worker &worker) {
      finish_block(sweep, block, rows, worker);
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
  double total = embedded.bytes() + embedding_energy.bytes() + slopes.bytes();
  for (const Layer &layer : layers) total += layer.stars ? layer.stars->bytes() : 0.0;
  return total + atoms.bytes() + grid.bytes() + lists.bytes() + positions.bytes() +
      workers[0].wide.bytes();
}

}    // namespace fuse::cpu
