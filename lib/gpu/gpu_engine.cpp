#include "gpu/gpu_engine.h"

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
  void set_frame(const Frame &frame) override { atoms.set_frame(frame, atoms.quantum); }
  void arrange(const HostAtoms &host, const Frame &frame, Links links,
               Precision precision) override;
  bool rearrange(Precision precision) override { return neighbors.build(atoms, true, precision); }

  void upload(Field field, const double *values) override { atoms.upload(field, values); }
  void upload(Label label, const int *values) override { atoms.upload(label, values); }
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void warm_up(const std::vector<Evaluation> &evaluations,
               const std::vector<const Pass *> &passes) override;
  Totals evaluate(const Evaluation &evaluation) override;
  void advance(const Pass &pass, Precision next_evaluation) override;
  bool triggered() override;

 private:
  Variant pair_variant(const Evaluation &evaluation) const;
  PassArgs pass_args(const Pass *pass);
  void launch_pair(const Evaluation &evaluation);
  double time_pair(Precision precision);
  void choose_lanes(Precision precision, bool tune);

  Device device;
  const GpuOptions options;
  Shuffles shuffles;
  Potential potential;
  int ntypes = 0;
  bool uniform = true;
  AtomRows atoms{device};
  NeighborLists neighbors{device};
  Array tables[2] = {Array{device}, Array{device}};    // by precision
  Array block_sums{device}, totals{device};
  int lanes = 1;
  // Timed choices, by precision and by the rough numbers of atoms and neighbors.
  std::map<std::tuple<Precision, int, int>, int> tuned;
  bool lanes_were_timed = false;
  int passes_run = 0, latest_watch = 0;
};

void add_pass(Variant &variant, const Pass *pass)
{
  if (!pass) return;
  for (const Stage &stage : pass->stages) variant.stages.push_back(stage.kind);
  variant.watches = pass->watches();
}

Variant pass_variant(const Pass &pass, Precision precision)
{
  Variant variant;
  variant.file = "pass.cl";
  variant.precision = precision;
  add_pass(variant, &pass);
  return variant;
}

GpuEngine::GpuEngine(std::unique_ptr<Runtime> runtime, const GpuOptions &options) :
    device(std::move(runtime)), options(options),
    shuffles(options.reduction == Reduction::Shared ? Shuffles::None : device.info().shuffles)
{
  if (options.reduction == Reduction::Shuffle && shuffles == Shuffles::None)
    throw std::runtime_error(device.info().name +
                             " has no shuffles; use 'reduce shared' or 'reduce auto'");
  totals.reserve(sizeof(Totals));
}

std::string GpuEngine::describe() const
{
  return device.info().name + ", lanes " + std::to_string(lanes) +
      (lanes_were_timed ? " (tuned)" : "") + ", reduce " +
      (shuffles == Shuffles::None ? "shared" : "shuffle") + ", " +
      std::to_string(device.allocated / std::max(atoms.sizes.nlocal, 1)) + " bytes per atom";
}

void GpuEngine::set_potential(const Potential &next)
{
  potential = next;
  const TypeTable<double> exact = next.force_table<double>();
  ntypes = exact.ntypes;
  uniform = exact.uniform;
  // Entries are aligned to 16 bytes.
  tables[static_cast<int>(Precision::Mixed)].write(next.force_table<float>().by_pair(4));
  tables[static_cast<int>(Precision::Double)].write(exact.by_pair(2));
  neighbors.set_potential(next);
  atoms.set_frame(atoms.frame, next.scales(Precision::Mixed).quantum);
}

void GpuEngine::arrange(const HostAtoms &host, const Frame &frame, Links links, Precision precision)
{
  set_frame(frame);
  atoms.load(host);
  neighbors.set_links(links);
  neighbors.build(atoms, false, precision);
}

Variant GpuEngine::pair_variant(const Evaluation &evaluation) const
{
  Variant variant;
  variant.file = "pair.cl";
  variant.precision = evaluation.precision;
  variant.shuffles = shuffles;
  variant.links = neighbors.has_links();
  variant.uniform = uniform;
  variant.formula = potential.formula();
  variant.lanes = lanes;
  variant.tally = evaluation.tally;
  add_pass(variant, evaluation.tail);
  return variant;
}

PassArgs GpuEngine::pass_args(const Pass *pass)
{
  PassArgs packed{};
  if (!pass) return packed;
  double *next = packed.args;
  int *groupbit = packed.groupbit;
  for (const Stage &stage : pass->stages) {
    next = std::copy(stage.args.begin(), stage.args.end(), next);
    *groupbit++ = stage.groupbit;
  }
  packed.trigger_sq = pass->trigger_sq;
  passes_run = passes_run % (1 << 30) + 1;
  packed.serial = passes_run;
  if (pass->watches()) latest_watch = passes_run;
  return packed;
}

void GpuEngine::launch_pair(const Evaluation &evaluation)
{
  const Scales scales = potential.scales(evaluation.precision);
  PairArgs args{
      scales.to_rsq(), scales.to_force(), scales.energy, scales.to_virial(), {}, ntypes, 0};
  std::copy_n(evaluation.special_weight.begin(), 4, args.special_weight);
  device.launch(pair_variant(evaluation), "pair_forces",
                static_cast<std::size_t>(atoms.sizes.natoms) * lanes,
                {atoms.sizes, args, pass_args(evaluation.tail), atoms.packing(), *atoms.positions,
                 *atoms.shifts, *tables[static_cast<int>(evaluation.precision)], *neighbors.lists,
                 *neighbors.lengths, *atoms.answers, *block_sums, *atoms.state, *atoms.labels,
                 *atoms.hold, *atoms.next_positions, *atoms.status});
}

// Forces with no tail change nothing but the kept forces, so they can be repeated.
double GpuEngine::time_pair(Precision precision)
{
  constexpr int ROUNDS = 3, LAUNCHES = 4;
  Evaluation plain;
  plain.precision = precision;
  double least = HUGE_VAL;
  for (int round = 0; round <= ROUNDS; round++) {
    const auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < (round ? LAUNCHES : 1); n++) launch_pair(plain);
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

void GpuEngine::warm_up(const std::vector<Evaluation> &evaluations,
                        const std::vector<const Pass *> &passes)
{
  const Precision precision = evaluations.front().precision;
  choose_lanes(precision, true);
  neighbors.warm_up(precision);
  device.kernel(rows_variant(precision), "pack_positions");
  for (const Evaluation &evaluation : evaluations)
    device.kernel(pair_variant(evaluation), "pair_forces");
  for (const Pass *pass : passes) device.kernel(pass_variant(*pass, precision), "atom_pass");
}

Totals GpuEngine::evaluate(const Evaluation &evaluation)
{
  choose_lanes(evaluation.precision, false);
  atoms.pack(evaluation.precision);
  const int blocks =
      static_cast<int>(blocks_for(static_cast<std::size_t>(atoms.sizes.natoms) * lanes));
  if (evaluation.tally != Tally::None) block_sums.reserve(sizeof(Totals) * blocks);
  if (evaluation.tally == Tally::PerAtom) atoms.reserve_answers(ANSWER_ROWS);
  launch_pair(evaluation);
  if (evaluation.tail && evaluation.tail->moves()) std::swap(atoms.positions, atoms.next_positions);

  Totals sums{};
  if (evaluation.tally == Tally::None) return sums;
  device.launch(rows_variant(), "finish_sums", std::size_t{SUMS} * FUSE_BLOCK,
                {blocks, *block_sums, *totals});
  totals.read(sums.data(), sizeof sums);
  return sums;
}

void GpuEngine::advance(const Pass &pass, Precision next_evaluation)
{
  if (pass.moves()) {
    atoms.prepare_packing(next_evaluation);
    atoms.packed = next_evaluation;
  }
  device.launch(pass_variant(pass, next_evaluation), "atom_pass", atoms.sizes.natoms,
                {atoms.sizes, pass_args(&pass), atoms.packing(), *atoms.answers, *atoms.state,
                 *atoms.labels, *atoms.hold, *atoms.positions, *atoms.status});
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
