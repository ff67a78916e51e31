#include "cpu/cpu_engine.h"

#include "cpu/mesh_solver.h"
#include "cpu/pair_forces.h"
#include "cpu/term_lists.h"
#include "plan/rows_for.h"

#include <hwy/targets.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

namespace fuse::cpu {
namespace {

class CpuEngine final : public Engine {
 public:
  CpuEngine(int threads, CellLayout layout) : pairs(threads, layout), terms(threads) {}

  // Padding can make four slots of an atom, and slots are counted in an int, or in 30 bits by the filter.
  int max_atoms(bool with_links) const override
  {
    return (1 << (with_links ? 28 : 29)) - BLOCK_SLOTS;
  }
  std::string describe() const override;
  std::string identity() const override;
  double host_bytes() const override;
  void choose(const Choices &wanted) override;
  Choices choices() const override
  {
    return {0, 0, Reduction::Auto, pairs.is_sparse() ? CellLayout::Sparse : CellLayout::Dense};
  }

  void set_potential(const Potential &next) override { pairs.set_potential(next); }
  void set_charges(const double *charges) override { atoms.set_charges(charges); }
  void set_terms(const std::vector<TermSet> &sets) override { terms.set(sets); }
  std::vector<Trouble> take_troubles() override { return std::exchange(troubles, {}); }
  Engine &add_part(const std::vector<int> &members) override;
  void set_frame(const Frame &next) override;
  void arrange(const HostAtoms &host, const Frame &box, Links links, Precision precision) override;
  Links take_links() override { return pairs.take_links(); }
  void take_charge(int columns, int images) override { atoms.take_charge(columns, images); }
  bool rearrange(Precision precision) override;
  std::vector<ListedPair> listed_pairs() override { return pairs.listed_pairs(); }

  void upload(Field field, const double *values) override;
  void upload(Label label, const int *values) override;
  void download(Field field, double *values) override { atoms.download(field, values); }
  std::vector<int64> take_crossings() override { return atoms.take_crossings(); }

  void run(const Sweep &sweep) override;
  std::vector<double> collect() override { return std::exchange(results, {}); }
  bool triggered() override { return pairs.triggered(); }

 private:
  void follow(CpuEngine &whole, bool on_sites);
  void add_other_forces(const Sweep &sweep, double *totals);

  PairForces pairs;
  AtomRows &atoms = pairs.atoms;
  TermLists terms;
  std::unique_ptr<MeshSolver> mesh;
  Precision mesh_precision = Precision::Double;

  std::vector<std::unique_ptr<CpuEngine>> parts;    // from part 1 on; idle ones keep their memory
  std::size_t active_parts = 0;
  std::vector<int> members;    // if this is a part

  std::vector<double> results;
  std::vector<Trouble> &troubles = pairs.troubles;
};

std::string CpuEngine::describe() const
{
  return std::string(instruction_set()) + ", " + std::to_string(pairs.threads) +
      (pairs.threads == 1 ? " thread" : " threads") +
      (pairs.is_sparse() ? ", cells sparse" : ", cells dense");
}

// The nodes of a cluster share a user's cache.
std::string CpuEngine::identity() const
{
  static const std::string model = [] {
    std::ifstream processors("/proc/cpuinfo");
    std::string line;
    while (std::getline(processors, line) && line.rfind("model name", 0) &&
           line.rfind("CPU part", 0)) {}
    return line;
  }();
  return model + ' ' + instruction_set() + ' ' + std::to_string(pairs.threads);
}

void CpuEngine::choose(const Choices &wanted)
{
  pairs.layout() = wanted.cells;
  for (const auto &part : parts) part->choose(wanted);
}

double CpuEngine::host_bytes() const
{
  double total = pairs.bytes();
  for (const auto &part : parts) total += part->pairs.bytes();
  return total;
}

Engine &CpuEngine::add_part(const std::vector<int> &some)
{
  if (active_parts == parts.size())
    parts.push_back(std::make_unique<CpuEngine>(pairs.threads, pairs.layout()));
  parts[active_parts]->members = some;
  return *parts[active_parts++];
}

void CpuEngine::set_frame(const Frame &next)
{
  pairs.frame = next;
  atoms.ghosts.note_moved();
}

void CpuEngine::upload(Field field, const double *values)
{
  atoms.upload(field, values);
  if (field == POSITION) pairs.note_change();
}

void CpuEngine::upload(Label label, const int *values)
{
  atoms.upload(label, values);
  if (label == Label::Type) pairs.note_change();
}

void CpuEngine::arrange(const HostAtoms &host, const Frame &box, Links links, Precision precision)
{
  active_parts = 0;
  pairs.frame = box;
  pairs.load(host, std::move(links));
  pairs.sort_and_list(precision);
}

void CpuEngine::follow(CpuEngine &whole, bool on_sites)
{
  pairs.frame = whole.pairs.frame;
  atoms.follow(whole.atoms, members, on_sites);
  pairs.note_change();
}

bool CpuEngine::rearrange(Precision precision)
{
  pairs.note_change();
  if (!atoms.wrap(pairs.frame)) return false;
  pairs.sort_and_list(precision);
  terms.note_sort();
  for (std::size_t n = 0; n < active_parts; n++) {
    parts[n]->follow(*this, false);
    parts[n]->pairs.sort_and_list(precision);
  }
  return true;
}

void CpuEngine::add_other_forces(const Sweep &sweep, double *totals)
{
  const Evaluation &evaluation = *sweep.forces;
  const int rows = rows_for(evaluation.tally);
  pairs.complete_halo();
  if (evaluation.writes_forces) atoms.clear_answers(evaluation.adds ? FORCE_ROWS : 0, rows);

  switch (evaluation.force) {
    case Force::Nothing:
      return;
    case Force::Pairs: {
      CpuEngine &part = *parts[evaluation.which - 1];
      Sweep alone{sweep.precision, evaluation, {}, true};
      alone.forces->adds = false;
      part.follow(*this, evaluation.on_sites);
      part.pairs.run(alone, totals);
      return part.atoms.add_answers_to(atoms, part.members, rows);
    }
    case Force::Terms:
      if (terms.kind(evaluation.which) != TermKind::site_offset)
        return terms.run(evaluation, atoms, atoms.rows_of(FORCE), totals, troubles);
      atoms.clear_offsets();
      terms.run(evaluation, atoms, atoms.offsets, totals, troubles);
      return atoms.relay(atoms.offsets, 3);
    case Force::Share:
      return atoms.share(evaluation.share);
    case Force::Moments:
      return atoms.add_moments(evaluation.on_sites, totals);
    case Force::Solve:
      // One precision at a time, since a set-up in double would otherwise triple the memory.
      if (!mesh || mesh_precision != sweep.precision)
        mesh = MeshSolver::make(sweep.precision, pairs.threads);
      mesh_precision = sweep.precision;
      if (!mesh->solve(evaluation, atoms))
        troubles.push_back({FUSE_MESH_TROUBLE, 0, evaluation.step, -1.0});
      return;
    case Force::Gather:
      return mesh->gather(evaluation, atoms, totals);
  }
}

void CpuEngine::run(const Sweep &sweep)
{
  const std::size_t start = results.size();
  results.resize(start + sweep.results());
  if (!sweep.forces || sweep.forces->has_tail()) return pairs.run(sweep, results.data() + start);

  double totals[SUMS] = {};
  add_other_forces(sweep, totals);
  std::copy_n(totals, sweep.tally_results(), results.data() + start);
  if (sweep.pass.stages.empty() && !sweep.pass.watches()) return;
  pairs.run({sweep.precision, {}, sweep.pass, true},
            results.data() + start + sweep.tally_results());
}

}    // namespace
}    // namespace fuse::cpu

std::unique_ptr<fuse::Engine> fuse::make_cpu_engine(int threads, const std::string &widest,
                                                    CellLayout layout)
{
  // Highway numbers its targets from the best to the worst.
  const std::map<std::string, std::int64_t> limits{
      {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"scalar", HWY_EMU128}};
  hwy::DisableTargets(limits.contains(widest) ? limits.at(widest) - 1 : 0);
  return std::make_unique<cpu::CpuEngine>(threads, layout);
}
