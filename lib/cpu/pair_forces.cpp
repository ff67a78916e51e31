#include "cpu/pair_forces.h"

#include "cpu/parallel.h"
#include "plan/rows_for.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fuse::cpu {
namespace {

bool is_plain(const Potential &layer)
{
  return layer.formula(VDW) == "lj_cut" && !layer.has(COULOMB);
}

// Whether some loop goes straight through the runs, and not through batches.
bool walks_runs(const Potential &potential)
{
  bool any = false;
  for (int n = 0; n < potential.layers(); n++) {
    const Potential &layer = potential.layer(n);
    any |= is_plain(layer);
    if (layer.fluid())
      for (const FluidLoop loop : layer.fluid()->loops)
        any |= is_cheap_fluid(fluid_info(loop).inputs);
  }
  return any;
}

}    // namespace

template <class T> PairForces::Tables<T> PairForces::tables_of(const Potential &potential)
{
  return {{potential.force_table<T>(VDW), potential.force_table<T>(COULOMB)},
          potential.longest_cutsq<T>(),
          potential.knots<T>(),
          potential.fluid() ? potential.type_values(PRECISION_OF<T>) : RecordTable<double>()};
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
  filter.set_links(links, host.nlocal);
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
  grid.sort(atoms.slots(), frame, dimension, reach, threads, atoms.sorting_space());
  atoms.permute(grid);
  std::copy_n(frame.lo, 3, origin.begin());
  packed.reset();
  const TileFilter *special = links.atoms.empty() || potential.reach() == 0.0 ? nullptr : &filter;
  if (special) filter.prepare(atoms.slots(), atoms.slots_by_index(), frame, reach);
  center.reset();
  lists.orders_by_rows = walks_runs(potential) && splits_tiles(precision);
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

template <class T> void PairForces::prepare(const Sweep &sweep, ForceInput<T> &in)
{
  const Evaluation &evaluation = *sweep.forces;
  const Potential &layer = potential.layer(evaluation.layer);
  const Tables<T> &own = std::get<Tables<T>>(layers[evaluation.layer].tables);
  in.tiles = tile_input(own.force[VDW]);
  in.scales = layer.scales(sweep.precision);
  in.scales.weight = evaluation.weight;
  std::copy_n(evaluation.special_weight.begin(), 4, in.weights[VDW]);
  std::copy_n(evaluation.special_coulomb.begin(), 4, in.weights[COULOMB]);
  in.coulomb_table = &own.force[COULOMB];
  in.charges = layer.has(COULOMB) ? atoms.charges<T>() : nullptr;
  in.curves = own.curves.data();
  in.longest_cutsq = own.longest_cutsq;
  in.to_rsq = static_cast<T>(in.scales.to_rsq());
}

SumRows PairForces::answer_rows(const Evaluation &evaluation, const Scales &scales)
{
  SumRows sums;
  sums.count = rows_for(evaluation.tally);
  atoms.reserve_answers(sums.count);
  for (int r = 0; r < sums.count; r++) {
    // Each atom of a pair takes half of its energy and virial.
    const double scale = r < FORCE_ROWS
        ? scales.to_force()
        : 0.5 * (r == ROW_ENERGY ? scales.energy : scales.to_virial());
    sums.rows[r] = {atoms.rows_of(FORCE)[r].data(), scale, evaluation.adds && r < FORCE_ROWS};
  }
  return sums;
}

// The rounding of each atom's force enters a sum of moments times its distance from the center. Those
// errors grow as the root of the number of atoms that have neighbors, and the virial as that number.
bool PairForces::suits_moments()
{
  if (center) return is_compact;
  const Grid::Slots slots = atoms.slots();
  const double share = 1.0 / std::max(grid.owned_clusters(), 1);
  double spread_sq = 0.0;
  center.emplace();
  for (int k = 0; k < 3; k++) {
    double sum = 0.0, squares = 0.0;
    for (int s = 0; s < atoms.owned_slots(); s += CLUSTER) {
      const double offset = slots.x[k][s] - slots.x[k][0];
      sum += offset;
      squares += offset * offset;
    }
    (*center)[k] = slots.x[k][0] + share * sum;
    spread_sq += share * squares - std::pow(share * sum, 2);
  }
  std::size_t tiles = 0;
  for (const BlockList &list : lists.owned) tiles += list.tiles.size();
  const auto active = static_cast<double>(std::min<std::size_t>(slots.nlocal, tiles));
  return is_compact = spread_sq <= active * std::pow(potential.reach(), 2);
}

void PairForces::add_scratch_rows(SumRows &sums, int count)
{
  for (int n = 0; n < count; n++) {
    scratch[n].reserve(atoms.padded());
    sums.rows[sums.count++] = {scratch[n].data(), 1.0, false};
  }
}

template <class Action> void PairForces::for_each_block(Action action)
{
  for_each_share(threads, [&](int t) {
    for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++)
      action(block, atoms.rows_from(block * BLOCK), workers[t]);
  });
}

// Calls finish(block, rows, worker) as soon as the sums of a block are whole. `tail` is the sweep
// whose pass that runs, if any.
template <class T, class Finish>
void PairForces::walk(const ForceInput<T> &in, Loops<T> loops, const SumRows &sums,
                      const Sweep *tail, Finish finish)
{
  const bool ghosts_are_coming = atoms.send_halo();
  const bool forces_pass =
      tail && !tail->keeps_forces && tail->forces->writes_forces && !tail->forces->adds;
  const int owned = grid.owned_clusters();
  const Pass nothing;
  const auto sums_from = [&](int cluster, bool all_add, Worker *takes_moments) {
    SumRows some = sums;
    for (int r = 0; r < sums.count; r++) {
      some.rows[r].to += std::size_t{CLUSTER} * cluster;
      some.rows[r].adds |= all_add;
    }
    if (!takes_moments) some.moments.reset();
    if (some.moments) some.moments->virial = takes_moments->results.data() + SUM_VIRIAL;
    return some;
  };

  for_each_share(threads, [&](int t) {
    Worker &worker = workers[t];
    worker.wide.reserve(WIDE_BYTES * sums.count * owned);
    alignas(64) double passing[FORCE_ROWS][BLOCK_SLOTS] = {};
    for (int block = lists.shares[t].first_block; block < lists.shares[t].last_block; block++) {
      const int first = block * BLOCK, last = block_end(block, owned);
      BlockRows rows = atoms.rows_from(first);
      loops.owned(in, lists.owned[block], lookahead(block, rows, tail ? tail->pass : nothing),
                  first, last, worker.wide.data(), worker.results.data());
      SumRows targets = sums_from(first, false, &worker);
      for (int k = 0; k < FORCE_ROWS && forces_pass && !lists.is_late[block]; k++)
        targets.rows[ROW_F + k].to = rows.answers[ROW_F + k] = passing[k];
      drain<T>(targets, worker.wide.data(), first, last);
      if (!lists.is_late[block]) finish(block, rows, worker);
    }
  });

  if (ghosts_are_coming) {
    atoms.receive_halo();
    pack_clusters(owned, grid.clusters(), PRECISION_OF<T>);
  }
  if (lists.late.empty()) return;
  // Each late block has one thread, which adds the others' parts in a fixed order.
  for_each_share(threads, [&](int t) {
    for (std::size_t n = lists.late.size() * t / threads; n < lists.late.size() * (t + 1) / threads;
         n++) {
      const int block = lists.late[n], first = block * BLOCK, last = block_end(block, owned);
      Worker &worker = workers[t];
      for (int other = 0; other < threads; other++)
        if (lists.shares[other].reaches[block])
          drain<T>(sums_from(first, true, &worker), workers[other].wide.data(), first, last);
      if (!lists.ghosts[block].runs.empty()) {
        loops.ghosts(in, lists.ghosts[block], {}, first, last, worker.wide.data(),
                     worker.results.data());
        drain<T>(sums_from(first, true, nullptr), worker.wide.data(), first, last);
      }
      finish(block, atoms.rows_from(first), worker);
    }
  });
}

// Sets in.slopes, for the ghosts too.
template <class T> void PairForces::embed(ForceInput<T> &in)
{
  SumRows sums;
  add_scratch_rows(sums, 1);
  embedding_energy.reserve(atoms.padded());
  slopes.reserve(sizeof(T) * atoms.padded());
  T *const out = reinterpret_cast<T *>(slopes.data());
  const EmbeddingLoops<T> embedding = embedding_loops(*in.tiles.table);
  walk(in, {embedding.add_densities}, sums, nullptr,
       [&](int block, const BlockRows &rows, Worker &) {
         const int first = block * BLOCK_SLOTS;
         embedding.embed(in, rows.type, std::min(BLOCK_SLOTS, atoms.owned_slots() - first),
                         scratch[0].data() + first, out + first, embedding_energy.data() + first);
       });
  atoms.relay(scratch, 1);
  for (int s = atoms.owned_slots(); s < atoms.slots().count; s++)
    out[s] = static_cast<T>(scratch[0][s]);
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

template <class T> void PairForces::add_fluid(const Sweep &sweep, ForceInput<T> &in)
{
  const Evaluation &evaluation = *sweep.forces;
  const Potential &layer = potential.layer(evaluation.layer);
  const RecordTable<double> &by_type = std::get<Tables<T>>(layers[evaluation.layer].tables).by_type;
  const FluidArgs args = layer.with_units(evaluation.fluid.value(), sweep.precision);
  in.fluid = &args;
  in.scales.quantum = in.scales.length;    // the sums have separations in the formula's units

  for (const FluidLoop loop : layer.fluid()->loops) {
    const FluidInfo &info = fluid_info(loop);
    const Sweep *const tail = loop == layer.fluid()->loops.back() ? &sweep : nullptr;
    in.inputs = inputs.make<T>(loop, args, by_type);
    SumRows sums = info.is(FLUID_PUSHING) ? answer_rows(evaluation, in.scales) : SumRows();
    add_scratch_rows(sums, info.sums);
    walk(in, {fluid_loop(loop, *in.tiles.table, evaluation.tally)}, sums, tail,
         [&](int block, const BlockRows &rows, Worker &worker) {
           const int first = block * BLOCK_SLOTS;
           const double *found[MOST_FLUID_SUMS] = {};
           for (int n = 0; n < info.sums; n++) found[n] = scratch[n].data() + first;
           finish_particles(
               {loop, args, by_type, rows, std::min(BLOCK_SLOTS, atoms.owned_slots() - first)},
               found);
           if (tail) finish_block(sweep, block, rows, worker);
         });
  }
}

template <class T> void PairForces::add_forces(const Sweep &sweep)
{
  const Evaluation &evaluation = *sweep.forces;
  if (Stars *stars = layers[evaluation.layer].stars.get()) return add_stars<T>(sweep, *stars);

  std::atomic<bool> is_off_curve{false};
  ForceInput<T> in{};
  in.is_off_curve = &is_off_curve;
  prepare(sweep, in);
  const Potential &layer = potential.layer(evaluation.layer);
  if (layer.fluid()) return add_fluid(sweep, in);

  const bool embeds = layer.embeds(), has_energy = evaluation.tally >= Tally::Global;
  if (embeds) embed(in);

  SumRows sums = answer_rows(evaluation, in.scales);
  const unsigned totals = totals_for(evaluation.tally);
  double shifts[FUSE_IMAGES][3];
  if ((totals & ~OF_ENERGY) == OF_VIRIAL && suits_moments()) {
    image_shifts(frame, 1.0, shifts);
    in.shifts = shifts;
    const auto [x, y, z] = atoms.slots().x;
    sums.moments = {{x, y, z}, center.value(), in.scales.to_virial() / in.scales.quantum, nullptr};
  }
  const auto loop_for = [&](unsigned some) {
    return is_plain(layer) ? lj_loop(*in.tiles.table, some) : batch_loop(layer, some, in);
  };
  // Ghosts take no reaction, so their pairs have no moments.
  walk(in, {loop_for(sums.moments ? totals & ~OF_VIRIAL : totals), loop_for(totals)}, sums, &sweep,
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
  return std::ranges::any_of(workers, [](const Worker &worker) { return worker.triggered; });
}

double PairForces::bytes() const
{
  double total = inputs.bytes() + embedding_energy.bytes() + slopes.bytes();
  for (const auto &row : scratch) total += row.bytes();
  for (const Layer &layer : layers) total += layer.stars ? layer.stars->bytes() : 0.0;
  return total + atoms.bytes() + grid.bytes() + lists.bytes() + positions.bytes() +
      workers[0].wide.bytes();
}

}    // namespace fuse::cpu
