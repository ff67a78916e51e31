#include "gpu/gpu_engine.h"

#include "gpu/halo_buffers.h"
#include "gpu/lane_tuner.h"
#include "gpu/neighbor_lists.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace fuse::gpu {
namespace {

static_assert(Pass::MAX_STAGES == FUSE_MAX_STAGES && Pass::MAX_ARGS == FUSE_MAX_STAGE_ARGS);

class GpuEngine final : public Engine {
 public:
  GpuEngine(std::unique_ptr<Runtime> runtime, const GpuOptions &options);

  int max_atoms(bool with_links) const override { return 1 << FUSE_INDEX_BITS(with_links); }
  std::string describe() const override;
  double host_bytes() const override { return 0.0; }

  void set_potential(const Potential &next) override;
  void set_frame(const Frame &frame) override { atoms.set_frame(frame); }
  void arrange(const HostAtoms &host, const Frame &frame, Links links,
               Precision precision) override;
  void take_charge(int columns, int images) override { atoms.take_charge(columns, images); }
  bool rearrange(Precision precision) override { return neighbors.build(true, precision); }
  std::vector<ListedPair> listed_pairs() override { return neighbors.pairs(); }

  void upload(Field field, const double *values) override { atoms.upload(field, values); }
  void upload(Label label, const int *values) override { atoms.upload(label, values); }
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void warm_up(Precision precision) override;
  void run(const Sweep &sweep) override;
  std::vector<double> collect() override;
  bool runs_ahead() const override { return true; }
  bool triggered() override;
  bool run_unless_triggered(const Sweep &sweep) override;
  long take_wait_count() override { return std::exchange(device.waits, 0); }

 private:
  // Results wait on the device until they are wanted, or there are this many.
  static constexpr int RESULT_ROOM = 4096;

  Variant variant_of(const Sweep &sweep) const;
  PassArgs pass_args(const Pass &pass);
  std::size_t threads_for(const Sweep &sweep) const
  {
    return static_cast<std::size_t>(atoms.sizes.nlocal) * (sweep.forces ? lanes : 1);
  }
  void launch(const Sweep &sweep, PassArgs pass, int phase);
  void fetch_results();
  double time_pair(Precision precision);
  void choose_lanes(Precision precision, bool tune);

  Device device;
  const GpuOptions options;
  Shuffles shuffles;
  Potential potential;
  int ntypes = 0;
  bool uniform = true;
  AtomRows atoms{device};
  NeighborLists neighbors{atoms, options.cells};
  HaloBuffers halo{atoms};
  Array tables[2] = {Array{device}, Array{device}};    // by precision
  Array block_sums{device}, totals{device};
  int unread = 0;    // results in `totals`
  std::vector<double> results;
  int lanes = 1;
  // Timed choices, by precision and by the rough numbers of atoms and neighbors.
  std::map<std::tuple<Precision, int, int>, int> tuned;
  bool lanes_were_timed = false;
  int passes_run = 0, latest_watch = 0, unless = 0;    // see PassArgs
  std::unique_ptr<Mailbox> mailbox = device.runtime().mailbox();
};

GpuEngine::GpuEngine(std::unique_ptr<Runtime> runtime, const GpuOptions &options) :
    device(std::move(runtime)), options(options),
    shuffles(options.reduction == Reduction::Shared ? Shuffles::None : device.info().shuffles)
{
  if (options.reduction == Reduction::Shuffle && shuffles == Shuffles::None)
    throw std::runtime_error(device.info().name +
                             " has no shuffles; use 'reduce shared' or 'reduce auto'");
  totals.reserve(sizeof(double) * RESULT_ROOM);
}

std::string GpuEngine::describe() const
{
  return device.info().name + ", lanes " + std::to_string(lanes) +
      (lanes_were_timed ? " (tuned)" : "") + ", reduce " +
      (shuffles == Shuffles::None ? "shared" : "shuffle") +
      (neighbors.is_sparse() ? ", cells sparse, " : ", cells dense, ") +
      (halo.is_direct() ? "GPU-aware MPI, " : "") +
      std::to_string(device.allocated / std::max(atoms.sizes.nlocal, 1)) + " bytes per atom";
}

void GpuEngine::set_potential(const Potential &next)
{
  potential = next;
  const TypeTable<double> exact = next.force_table<double>();
  ntypes = exact.ntypes;
  uniform = exact.uniform;

  tables[static_cast<int>(Precision::Mixed)].write(next.force_table<float>().by_pair);
  tables[static_cast<int>(Precision::Double)].write(exact.by_pair);
  neighbors.set_potential(next);
  atoms.set_quantum(next.scales(Precision::Mixed).quantum);
}

void GpuEngine::arrange(const HostAtoms &host, const Frame &frame, Links links, Precision precision)
{
  set_frame(frame);
  atoms.load(host);
  neighbors.set_links(links);
  neighbors.build(false, precision);
  halo.connect();
}

Variant GpuEngine::variant_of(const Sweep &sweep) const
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
  variant.links = neighbors.has_links();
  variant.uniform = uniform;
  variant.formula = potential.formula();
  variant.lanes = lanes;
  variant.tally = sweep.forces->tally;
  return variant;
}

PassArgs GpuEngine::pass_args(const Pass &pass)
{
  PassArgs packed{};
  double *next = packed.args;
  for (std::size_t n = 0; n < pass.stages.size(); n++) {
    const Stage &stage = pass.stages[n];
    next = std::copy(stage.args.begin(), stage.args.end(), next);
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

void GpuEngine::launch(const Sweep &sweep, PassArgs pass, int phase)
{
  const std::size_t threads = threads_for(sweep);
  const int blocks = static_cast<int>(blocks_for(threads));
  pass.first_block = phase == PHASE_BOUNDARY ? blocks : 0;
  pass.all_blocks = phase == PHASE_ALL ? blocks : 2 * blocks;
  // See PASS_PARAMETERS.
#define FUSE_PASS_ARGUMENTS(packed)                                                    \
  pass, atoms.packing, *atoms.state, *atoms.extra, *atoms.labels, *atoms.hold, packed, \
      *atoms.answers, *block_sums, *atoms.status
  if (!sweep.forces)
    return device.launch(variant_of(sweep), "atom_pass", threads,
                         {atoms.sizes, FUSE_PASS_ARGUMENTS(*atoms.positions)});

  const Scales scales = potential.scales(sweep.precision);
  PairArgs args{
      scales.to_rsq(), scales.to_force(), scales.energy, scales.to_virial(), {}, ntypes, phase};
  std::copy_n(sweep.forces->special_weight.begin(), 4, args.special_weight);
  device.launch(variant_of(sweep), "pair_forces", threads,
                {atoms.sizes, args, *atoms.positions, *atoms.shifts,
                 *tables[static_cast<int>(sweep.precision)], *neighbors.lists, *neighbors.lengths,
                 FUSE_PASS_ARGUMENTS(*atoms.next_positions)});
#undef FUSE_PASS_ARGUMENTS
}

// Forces with no tail change nothing but the kept forces, so they can be repeated.
double GpuEngine::time_pair(Precision precision)
{
  constexpr int ROUNDS = 3, LAUNCHES = 4;
  const Sweep plain{precision, Evaluation(), {}, true};
  double least = HUGE_VAL;
  for (int round = 0; round <= ROUNDS; round++) {
    const auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < (round ? LAUNCHES : 1); n++) launch(plain, {}, PHASE_ALL);
    device.runtime().finish();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (round) least = std::min(least, taken.count());
  }
  return least;
}

void GpuEngine::choose_lanes(Precision precision, bool tune)
{
  const Sizes &sizes = atoms.sizes;
  const std::tuple kind{precision, std::ilogb(sizes.nlocal + 1.0), std::ilogb(sizes.groups + 1.0)};
  lanes = options.lanes ? options.lanes
                        : guess_lanes(sizes.nlocal, sizes.groups, device.info().processors);
  if (tune && options.tune && !options.lanes && !tuned.count(kind)) {
    atoms.pack(precision);
    const int best = tune_lanes(lanes, [&](int trial) {
      lanes = trial;
      return time_pair(precision);
    });
    tuned[kind] = best;
  }
  const auto found = tuned.find(kind);
  lanes_were_timed = found != tuned.end();
  if (lanes_were_timed) lanes = found->second;
}

void GpuEngine::warm_up(Precision precision)
{
  choose_lanes(precision, true);
  neighbors.warm_up(precision);
}

void GpuEngine::run(const Sweep &sweep)
{
  const bool moves = sweep.pass.moves();
  if (sweep.forces) {
    choose_lanes(sweep.precision, false);
    atoms.pack(sweep.precision);
    if (sweep.forces->tally == Tally::PerAtom) atoms.reserve_answers(ANSWER_ROWS);
  } else if (moves) {
    atoms.prepare_packing(sweep.precision);
    // The pass packs only the owned atoms.
    if (atoms.packed != sweep.precision) atoms.packed.reset();
  }
  if (CHECKS_INDEXES) atoms.check(sweep, ntypes);
  const bool has_halo = sweep.forces && halo.pack();
  const int blocks = static_cast<int>(blocks_for(threads_for(sweep))) * (has_halo ? 2 : 1),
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

  if (unread + count > RESULT_ROOM) fetch_results();
  device.launch(rows_variant(), "finish_sums", std::size_t{FUSE_BLOCK} * count,
                {blocks, unread, *block_sums, *totals});
  unread += count;
}

void GpuEngine::fetch_results()
{
  results.resize(results.size() + unread);
  totals.read(results.data() + results.size() - unread, sizeof(double) * unread);
  unread = 0;
}

std::vector<double> GpuEngine::collect()
{
  fetch_results();
  return std::exchange(results, {});
}

bool GpuEngine::run_unless_triggered(const Sweep &sweep)
{
  const int watch = unless = latest_watch;
  mailbox->post(*atoms.status, sizeof(int) * STATUS_WORDS);
  run(sweep);
  if (static_cast<const int *>(mailbox->collect())[STATUS_TRIGGERED] != watch) return true;
  unread -= sweep.results();
  if (sweep.pass.moves()) std::swap(atoms.positions, atoms.next_positions);
  return false;
}

bool GpuEngine::triggered()
{
  int status[STATUS_WORDS];
  atoms.status.read(status, sizeof status);
  return latest_watch && status[STATUS_TRIGGERED] == latest_watch;
}

}    // namespace
}    // namespace fuse::gpu

std::unique_ptr<fuse::Engine> fuse::make_gpu_engine(std::unique_ptr<gpu::Runtime> runtime,
                                                    const GpuOptions &options)
{
  return std::make_unique<gpu::GpuEngine>(std::move(runtime), options);
}
