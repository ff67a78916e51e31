#include "gpu/gpu_engine.h"

#include "gpu/mesh_solver.h"
#include "gpu/pair_forces.h"
#include "gpu/term_lists.h"
#include "plan/rows_for.h"

#include <utility>

namespace fuse::gpu {
namespace {

// What an engine and its parts have in common.
struct Common {
  explicit Common(std::unique_ptr<Runtime> runtime) : device(std::move(runtime)) {}
  Device device;
  Results results{device};
};

class GpuEngine final : public Engine {
 public:
  GpuEngine(std::shared_ptr<Common> shared, const Choices &choices) :
      common(std::move(shared)), pairs(device, results)
  {
    choose(choices);
  }

  int max_atoms(bool with_links) const override { return 1 << FUSE_INDEX_BITS(with_links); }
  std::string describe() const override;
  std::string identity() const override
  {
    return device.info().name + ' ' + device.info().identity;
  }
  void choose(const Choices &next) override;
  Choices choices() const override { return busiest().pairs.choices(); }
  double host_bytes() const override { return 0.0; }

  void set_potential(const Potential &next) override { pairs.set_potential(next); }
  void set_charges(const double *charges) override { atoms.set_charges(charges); }
  void set_terms(const std::vector<TermSet> &sets) override { terms.set(sets); }
  std::vector<Trouble> take_troubles() override { return results.take_troubles(); }
  Engine &add_part(const std::vector<int> &members) override;
  void set_frame(const Frame &frame) override { atoms.set_frame(frame); }
  void arrange(const HostAtoms &host, const Frame &frame, Links links,
               Precision precision) override;
  void take_charge(int columns, int images) override { atoms.take_charge(columns, images); }
  bool rearrange(Precision precision) override;
  std::vector<ListedPair> listed_pairs() override { return pairs.neighbors.pairs(); }

  void upload(Field field, const double *values) override { atoms.upload(field, values); }
  void upload(Label label, const int *values) override { atoms.upload(label, values); }
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void warm_up(Precision precision) override;
  void run(const Sweep &sweep) override;
  std::vector<double> collect() override { return results.take(); }
  bool runs_ahead() const override { return true; }
  bool triggered() override { return pairs.triggered(); }
  bool run_unless_triggered(const Sweep &sweep) override
  {
    hand_out_lanes();
    return pairs.run_unless_triggered(sweep);
  }
  long take_wait_count() override { return std::exchange(device.waits, 0); }

 private:
  const GpuEngine &busiest() const;
  void hand_out_lanes();
  void add_other_forces(const Sweep &sweep);
  MeshSolver &mesh(Precision precision);

  const std::shared_ptr<Common> common;
  Device &device = common->device;
  Results &results = common->results;
  PairForces pairs;
  AtomRows &atoms = pairs.atoms;
  TermLists terms{atoms};
  // By precision. Both stay, since making a transform can mean compiling it.
  std::unique_ptr<MeshSolver> meshes[2];
  Array block_sums{device};

  std::vector<std::unique_ptr<GpuEngine>> parts;    // from part 1 on; idle ones keep their memory
  std::size_t active_parts = 0;
  Choices wanted;
};

std::string GpuEngine::describe() const
{
  const Choices now = choices();
  return device.info().name + ", lanes " + std::to_string(std::max(now.lanes, 1)) + ", reduce " +
      (now.reduction == Reduction::Shared ? "shared" : "shuffle") +
      (now.block ? ", block " + std::to_string(now.block) : "") +
      (now.cells == CellLayout::Sparse ? ", cells sparse, " : ", cells dense, ") +
      (pairs.halo.is_direct() ? "GPU-aware MPI, " : "") +
      std::to_string(device.allocated / std::max(atoms.sizes.nlocal, 1)) + " bytes per atom";
}

void GpuEngine::choose(const Choices &next)
{
  pairs.choose(wanted = next);
  for (const auto &part : parts) part->choose(next);
  hand_out_lanes();
}

const GpuEngine &GpuEngine::busiest() const
{
  const GpuEngine *found = this;
  for (std::size_t n = 0; n < active_parts; n++)
    if (parts[n]->pairs.work() > found->pairs.work()) found = parts[n].get();
  return *found;
}

// What suits a solvent does not suit its few ions, which keep their own rule.
void GpuEngine::hand_out_lanes()
{
  const GpuEngine *const most = &busiest();
  pairs.set_lanes(most == this ? wanted.lanes : 0);
  for (std::size_t n = 0; n < active_parts; n++)
    parts[n]->pairs.set_lanes(most == parts[n].get() ? wanted.lanes : 0);
}

Engine &GpuEngine::add_part(const std::vector<int> &members)
{
  if (active_parts == parts.size()) parts.push_back(std::make_unique<GpuEngine>(common, wanted));
  parts[active_parts]->atoms.members.write(members);
  return *parts[active_parts++];
}

void GpuEngine::arrange(const HostAtoms &host, const Frame &frame, Links links, Precision precision)
{
  active_parts = 0;
  set_frame(frame);
  atoms.load(host);
  pairs.neighbors.set_links(links);
  pairs.build_lists(false, precision);
  pairs.halo.connect();
}

bool GpuEngine::rearrange(Precision precision)
{
  if (!pairs.build_lists(true, precision)) return false;
  for (std::size_t n = 0; n < active_parts; n++) {
    parts[n]->atoms.follow(atoms, false);
    parts[n]->pairs.build_lists(false, precision);
  }
  return true;
}

void GpuEngine::warm_up(Precision precision)
{
  pairs.neighbors.warm_up(precision);
  for (std::size_t n = 0; n < active_parts; n++) parts[n]->pairs.neighbors.warm_up(precision);
}

MeshSolver &GpuEngine::mesh(Precision precision)
{
  std::unique_ptr<MeshSolver> &solver = meshes[std::to_underlying(precision)];
  if (!solver) solver = std::make_unique<MeshSolver>(atoms, results, precision, pairs.shuffles);
  return *solver;
}

void GpuEngine::add_other_forces(const Sweep &sweep)
{
  const Evaluation &evaluation = *sweep.forces;
  const int rows = rows_for(evaluation.tally);
  atoms.reserve_answers(rows);
  pairs.halo.complete(sweep.precision);
  if (evaluation.writes_forces && evaluation.force != Force::Terms)
    atoms.clear_answers(evaluation.adds ? FORCE_ROWS : 0, rows);

  switch (evaluation.force) {
    case Force::Nothing:
      return results.add(block_sums, 0, sweep.tally_results());
    case Force::Pairs: {
      GpuEngine &part = *parts[evaluation.which - 1];
      Sweep alone{sweep.precision, evaluation, {}, true};
      alone.forces->adds = false;
      part.atoms.follow(atoms, evaluation.on_sites);
      part.pairs.run(alone);
      return part.atoms.add_answers_to(atoms, rows);
    }
    case Force::Terms:
      if (terms.kind(evaluation.which) != TermKind::site_offset)
        return terms.run(evaluation, pairs.shuffles, atoms.answers, results);
      atoms.offsets.reserve(sizeof(double) * 3 * atoms.sizes.stride);
      terms.run(evaluation, pairs.shuffles, atoms.offsets, results);
      return pairs.halo.relay(atoms.offsets, 3);
    case Force::Share:
      atoms.share(evaluation.share);
      return pairs.halo.relay(atoms.shared, SHARED_ROWS);
    case Force::Moments:
      return results.add(block_sums, atoms.add_moments(evaluation.on_sites, block_sums), SUMS);
    case Force::Solve:
      return mesh(sweep.precision).solve(evaluation);
    case Force::Gather:
      return mesh(sweep.precision).gather(evaluation);
  }
}

void GpuEngine::run(const Sweep &sweep)
{
  hand_out_lanes();
  if (!sweep.forces || sweep.forces->has_tail()) return pairs.run(sweep);
  add_other_forces(sweep);
  if (!sweep.pass.stages.empty() || sweep.pass.watches())
    pairs.run({sweep.precision, {}, sweep.pass, sweep.keeps_forces});
}

}    // namespace
}    // namespace fuse::gpu

std::unique_ptr<fuse::Engine> fuse::make_gpu_engine(std::unique_ptr<gpu::Runtime> runtime,
                                                    const Choices &choices)
{
  return std::make_unique<gpu::GpuEngine>(std::make_shared<gpu::Common>(std::move(runtime)),
                                          choices);
}
