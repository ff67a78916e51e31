#include "gpu/pair_forces.h"

#include "gpu/fluid_inputs.h"

#include <algorithm>

#include <cmath>
#include <stdexcept>
#include <utility>

namespace fuse::gpu {

static_assert(Pass::MAX_STAGES == FUSE_MAX_STAGES && Pass::MAX_ARGS == FUSE_MAX_STAGE_ARGS);

void PairForces::choose(const Choices &wanted)
{
  if (wanted.reduction == Reduction::Shuffle && device.info().shuffles == Shuffles::None)
    throw std::runtime_error(device.info().name +
                             " has no shuffles; use 'reduce shared' or 'reduce auto'");
  shuffles = wanted.reduction == Reduction::Shared ? Shuffles::None : device.info().shuffles;
  block = wanted.block ? wanted.block : FUSE_BLOCK;
  neighbors.set_layout(wanted.cells);
}

// The rule gives enough threads to fill the device, while each has work left.
void PairForces::set_lanes(int wanted)
{
  constexpr long MOST_LANES = 32, THREADS_TO_FILL_A_PROCESSOR = 768, MOST_GROUPS_PER_LANE = 16;
  const long count = atoms.sizes.nlocal, groups = atoms.sizes.groups;
  lanes = std::max(wanted, 1);
  while (!wanted && lanes < MOST_LANES && 2L * lanes <= groups &&
         (count * lanes < THREADS_TO_FILL_A_PROCESSOR * device.info().processors ||
          groups > MOST_GROUPS_PER_LANE * lanes))
    lanes *= 2;
}

// A star has one thread.
Choices PairForces::choices() const
{
  const bool has_lanes =
      std::ranges::any_of(layers, [](const Layer &layer) { return !layer.stars; });
  return {has_lanes ? lanes : 0, has_lanes ? block : 0,
          shuffles == Shuffles::None ? Reduction::Shared : Reduction::Shuffle,
          neighbors.is_sparse() ? CellLayout::Sparse : CellLayout::Dense};
}

void PairForces::set_potential(const Potential &next)
{
  potential = next;
  while (static_cast<int>(layers.size()) > next.layers()) layers.pop_back();
  for (int n = 0; n < next.layers(); n++) {
    const Potential &from = next.layer(n);
    Layer &to = n < static_cast<int>(layers.size()) ? layers[n] : layers.emplace_back(device);
    const auto store = [&](auto real) {
      using T = decltype(real);
      const int precision = std::to_underlying(PRECISION_OF<T>);
      for (const Side side : {VDW, COULOMB}) {
        const TypeTable<T> table = from.force_table<T>(side);
        to.tables[side].by_pair[precision].write(table.records);
        to.tables[side].shared[precision].assign(table.shared.begin(), table.shared.end());
        to.tables[side].uniform = table.uniform;
      }
      to.curves[precision].write(from.knots<T>());
      if (from.fluid()) to.by_type[precision].write(from.type_values(PRECISION_OF<T>).records);
    };
    store(float{});
    store(double{});
    if (!from.triplets()) to.stars.reset();
    if (from.triplets() && !to.stars) to.stars = std::make_unique<Stars>(atoms);
    if (to.stars) to.stars->set_potential(from);
  }
  neighbors.set_potential(next);
  atoms.set_quantum(next.scales(Precision::Mixed).quantum);
}

bool PairForces::build_lists(bool wraps, Precision precision)
{
  if (!neighbors.build(wraps, precision)) return false;
  for (const Layer &layer : layers)
    if (layer.stars) layer.stars->list(neighbors);
  return true;
}

Variant PairForces::variant_of(const Sweep &sweep) const
{
  Variant variant;
  variant.file = sweep.forces ? "pair.cl" : "pass.cl";
  variant.precision = sweep.precision;
  variant.shuffles = shuffles;
  for (const Stage &stage : sweep.pass.stages)
    variant.stages.emplace_back(stage.kind, stage.summing);
  variant.watches = sweep.pass.watches();
  variant.keeps_forces = sweep.keeps_forces;
  if (!sweep.forces) return variant;
  variant.tally = sweep.forces->tally;
  const Layer &layer = layers[sweep.forces->layer];
  if (layer.stars) {
    variant.file = "star_answers.cl";
    return variant;
  }
  variant.links = neighbors.has_links();
  for (const Side side : {VDW, COULOMB})
    variant.sides[side] = {potential.layer(sweep.forces->layer).formula(side),
                           static_cast<int>(layer.tables[side].shared[0].size()),
                           layer.tables[side].uniform};
  variant.lanes = lanes;
  variant.block = block;
  if (potential.layer(sweep.forces->layer).fluid()) variant.file = "fluid.cl";
  return variant;
}

PassArgs PairForces::pass_args(const Pass &pass)
{
  PassArgs packed{};
  double *next = packed.args;
  for (std::size_t n = 0; n < pass.stages.size(); n++) {
    const Stage &stage = pass.stages[n];
    next = std::ranges::copy(stage.args, next).out;
    packed.groupbit[n] = stage.groupbit;
    packed.column[n] = stage.column;
  }
  packed.trigger_sq = pass.trigger_sq;
  passes_run = passes_run % (1 << 30) + 1;
  packed.serial = passes_run;
  packed.unless = std::exchange(unless, 0);
  if (pass.watches()) latest_watch = passes_run;
  return packed;
}

PairArgs PairForces::pair_args(const Sweep &sweep, int phase) const
{
  const Layer &layer = layers[sweep.forces->layer];
  const Potential &own = potential.layer(sweep.forces->layer);
  Scales scales = own.scales(sweep.precision);
  if (own.fluid()) scales.quantum = scales.length;    // see FluidArgs::to_length
  if (layer.stars) {
    const double length = potential.scales(Precision::Mixed).length;
    scales = {length, length, layer.stars->unit()};
  }
  scales.weight = sweep.forces->weight;
  PairArgs args{scales.to_rsq(),    scales.to_force(),  scales.energy, scales.to_virial(), {}, {},
                sweep.forces->step, potential.ntypes(), phase,         sweep.forces->adds, 0};
  std::copy_n(sweep.forces->special_weight.begin(), 4, args.weights[VDW]);
  std::copy_n(sweep.forces->special_coulomb.begin(), 4, args.weights[COULOMB]);
  for (const Side side : {VDW, COULOMB}) {
    const std::vector<double> &shared =
        layer.tables[side].shared[std::to_underlying(sweep.precision)];
    std::ranges::copy(shared, args.shared[side]);
  }
  return args;
}

void PairForces::launch(const Sweep &sweep, PassArgs pass, int phase, int to_go)
{
  Variant variant = variant_of(sweep);
  const std::size_t threads = static_cast<std::size_t>(atoms.sizes.nlocal) * variant.lanes;
  const int blocks = static_cast<int>(blocks_for(threads, variant.block));
  pass.first_block = phase == PHASE_BOUNDARY ? blocks : 0;
  pass.all_blocks = phase == PHASE_ALL ? blocks : 2 * blocks;
  // See PASS_PARAMETERS.
#define FUSE_PASS_ARGUMENTS(packed)                                                    \
  pass, atoms.packing, *atoms.state, *atoms.extra, *atoms.labels, *atoms.hold, packed, \
      *atoms.answers, *block_sums, *atoms.status
  if (!sweep.forces)
    return device.launch(variant, "atom_pass", threads,
                         {atoms.sizes, FUSE_PASS_ARGUMENTS(*atoms.positions)});

  const Layer &layer = layers[sweep.forces->layer];
  if (layer.stars)
    return device.launch(variant, "star_answers", threads,
                         {atoms.sizes, pair_args(sweep, phase), *layer.stars->sums,
                          FUSE_PASS_ARGUMENTS(*atoms.next_positions)});

  const int precision = std::to_underlying(sweep.precision);
  const Potential &own = potential.layer(sweep.forces->layer);
  if (const Fluid *fluid = own.fluid()) {
    variant.loop = fluid->loops.rbegin()[to_go];
    const FluidArgs args =
        own.with_units(sweep.forces->fluid.value_or(FluidArgs()), sweep.precision);
    make_inputs(variant.loop, args, layer.by_type[precision], sweep.precision, atoms, halo, inputs);
    return device.launch(variant, "fluid_forces", threads,
                         {atoms.sizes, pair_args(sweep, phase), args, *atoms.positions,
                          *atoms.shifts, *inputs, *layer.tables[VDW].by_pair[precision],
                          *layer.by_type[precision], *neighbors.lists, *neighbors.lengths,
                          FUSE_PASS_ARGUMENTS(*atoms.next_positions)});
  }

  const Buffer &charges = own.has(COULOMB) ? atoms.charges(sweep.precision) : *slopes;
  const bool reports = own.formula(VDW) == "table" || (to_go > 0 && variant.tally >= Tally::Global);
  variant.densities = to_go > 0;
  device.launch(variant, "pair_forces", threads,
                {atoms.sizes, pair_args(sweep, phase), *atoms.positions, charges, *atoms.shifts,
                 *layer.tables[VDW].by_pair[precision], *layer.tables[COULOMB].by_pair[precision],
                 *layer.curves[precision], *embedding, reports ? results.trouble_log() : *embedding,
                 *neighbors.lists, *neighbors.lengths, FUSE_PASS_ARGUMENTS(*atoms.next_positions)});
#undef FUSE_PASS_ARGUMENTS
}

// What a many-body layer does ahead of the kernel that has the pass. It needs the ghosts at once.
void PairForces::run_earlier_loops(const Sweep &sweep)
{
  const Evaluation &evaluation = *sweep.forces;
  const Potential &own = potential.layer(evaluation.layer);
  Stars *const stars = layers[evaluation.layer].stars.get();
  if (!stars && !own.embeds() && !own.fluid()) return;
  halo.complete(sweep.precision);
  if (stars) return stars->add(neighbors, halo, sweep.precision, evaluation.tally);

  Sweep first{sweep.precision, evaluation, {}, true};
  first.forces->tally =
      own.embeds() && evaluation.tally >= Tally::Global ? Tally::Global : Tally::None;
  if (own.fluid()) {
    for (int to_go = static_cast<int>(own.fluid()->loops.size()) - 1; to_go > 0; to_go--)
      launch(first, {}, PHASE_ALL, to_go);
    return;
  }
  embedding.reserve(2 * sizeof(double) * atoms.sizes.stride);
  slopes.reserve(sizeof(double) * atoms.sizes.stride);
  launch(first, {}, PHASE_ALL, 1);
  halo.relay(embedding, 1);
  device.launch(parts_variant(sweep.precision), "narrow_row", atoms.sizes.natoms,
                {atoms.sizes, *embedding, *slopes});
}

void PairForces::run(const Sweep &sweep)
{
  const bool moves = sweep.pass.moves();
  if (sweep.forces) {

    atoms.pack(sweep.precision);
    if (sweep.forces->tally == Tally::PerAtom) atoms.reserve_answers(ANSWER_ROWS);
    run_earlier_loops(sweep);
  } else if (moves) {
    atoms.prepare_packing(sweep.precision);
    // The pass packs only the owned atoms.
    if (atoms.packed != sweep.precision) atoms.packed.reset();
  }
  if (CHECKS_INDEXES) atoms.check(sweep, potential.ntypes());
  const bool has_halo = sweep.forces && halo.pack();
  const bool has_lanes = sweep.forces && !layers[sweep.forces->layer].stars;
  const std::size_t threads =
      static_cast<std::size_t>(atoms.sizes.nlocal) * (has_lanes ? lanes : 1);
  const int blocks = static_cast<int>(blocks_for(threads, has_lanes ? block : FUSE_BLOCK)) *
      (has_halo ? 2 : 1),
            count = sweep.results();
  block_sums.reserve(sizeof(double) * count * blocks);
  const PassArgs pass = pass_args(sweep.pass);
  launch(sweep, pass, has_halo ? PHASE_INTERIOR : PHASE_ALL);
  if (has_halo) {
    halo.exchange(sweep.precision);
    launch(sweep, pass, PHASE_BOUNDARY);
  }
  if (moves) atoms.ghosts.note_moved();
  if (sweep.forces && moves) std::swap(atoms.positions, atoms.next_positions);

  results.add(block_sums, blocks, count);
}

bool PairForces::run_unless_triggered(const Sweep &sweep)
{
  const int watch = unless = latest_watch;
  results.post_status(atoms.status);
  run(sweep);
  if (results.collect_status().status[STATUS_TRIGGERED] != watch) return true;
  results.drop(sweep.results());
  if (sweep.pass.moves()) std::swap(atoms.positions, atoms.next_positions);
  return false;
}

bool PairForces::triggered()
{
  return results.read_status(atoms.status).status[STATUS_TRIGGERED] == latest_watch && latest_watch;
}

}    // namespace fuse::gpu
