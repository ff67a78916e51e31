#include "fuse_tuner.h"

#include "atom.h"
#include "comm.h"
#include "disk_cache.h"
#include "domain.h"
#include "fuse_collectives.h"
#include "neighbor.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;

namespace {

struct Knob {
  const char *keyword;
  bool needs_lists;
  std::vector<std::string> values() const
  {
    std::vector<std::string> words = FuseSettings::values_of(keyword);
    words.erase(words.begin());    // auto
    return words;
  }
};

// Those that gain most come first.
constexpr Knob KNOBS[] = {
    {"split", true}, {"lanes", false}, {"block", false}, {"reduce", false}, {"cells", true}};

// Shorter runs could not win the time back.
constexpr int FEWEST_STEPS = 50;
// Trials take up to this many seconds, or this share of the run, compilation aside.
constexpr double LEAST_BUDGET = 0.8, BUDGET_SHARE = 0.013;
// Of a pair style that is split, against the whole one. Past it, there is nothing to gain.
constexpr double HOPELESS_SPLIT = 1.3;

std::string as_words(const std::map<std::string, std::string> &picks)
{
  std::string words;
  for (const Knob &knob : KNOBS)
    if (picks.count(knob.keyword))
      words +=
          fmt::format("{}{} {}", words.empty() ? "" : " ", knob.keyword, picks.at(knob.keyword));
  return words;
}

}    // namespace

// The clock and the budget.
class FuseTuner::Trials {
 public:
  Trials(FuseTuner &tuner, const std::function<void()> &rebuild,
         const std::function<void()> &step) : tuner(tuner), rebuild(rebuild), step(step)
  {
  }

  // Whether two trials fit, if a step takes so long.
  bool afford(double step_time)
  {
    constexpr double STEPS_PER_TRIAL = 10.0;
    budget = std::max(LEAST_BUDGET, BUDGET_SHARE * step_time * tuner.update->nsteps);
    constexpr double SHORTEST_ROUND = 2e-3;
    steps_per_round = static_cast<int>(std::clamp(SHORTEST_ROUND / step_time, 1.0, 100.0));
    return 2.0 * STEPS_PER_TRIAL * step_time < budget;
  }

  // The first step with new choices compiles and allocates.
  double one_step()
  {
    step();
    return seconds(step);
  }

  void relist() { spent += seconds(rebuild); }

  // A step with its share of a rebuild. It is cut short if it is far from `least`.
  std::optional<double> run(bool needs_lists, double least)
  {
    if (spent + 1.5 * longest > budget) return {};
    const double before = spent;
    if (needs_lists) relist();
    double step_time = one_step();
    spent += 2.0 * step_time;
    if (needs_lists) spent += rebuild_time = seconds(rebuild);
    for (int round = 0; round < 3 && (step_time < 1.5 * least || steps_per_round > 1); round++) {
      const double time = seconds([this] {
        for (int n = 0; n < steps_per_round; n++) step();
      });
      spent += time;
      step_time = std::min(step_time, time / steps_per_round);
    }
    longest = std::max(longest, spent - before);
    const Neighbor &lists = *tuner.neighbor;
    constexpr int USUAL_STEPS_PER_REBUILD = 10;
    const int period =
        std::max({lists.every, lists.delay, lists.dist_check ? USUAL_STEPS_PER_REBUILD : 1});
    return step_time + rebuild_time / period;
  }

  double spent = 0.0, rebuild_time = 0.0;

 private:
  // On the slowest rank.
  double seconds(const std::function<void()> &work)
  {
    tuner.engine->triggered();    // waits for a device
    const double start = platform::walltime();
    work();
    tuner.engine->triggered();
    double mine = platform::walltime() - start, slowest;
    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, tuner.world);
    return slowest;
  }

  FuseTuner &tuner;
  const std::function<void()> &rebuild, &step;
  double budget = 0.0, longest = 0.0;
  int steps_per_round = 1;
};

double FuseTuner::estimate_split(const fuse::Potential &potential)
{
  std::vector<int> by_type(atom->ntypes + 1);
  double mine[fuse::SIDES] = {}, all[fuse::SIDES];
  for (int i = 0; i < atom->nlocal; i++) {
    by_type[atom->type[i]]++;
    mine[fuse::COULOMB] += atom->q[i] != 0.0;
  }
  for (int type = 1; type <= atom->ntypes; type++)
    mine[fuse::VDW] += by_type[type] * potential.acts_on(fuse::VDW, type - 1);
  MPI_Allreduce(mine, all, fuse::SIDES, MPI_DOUBLE, MPI_SUM, world);

  // A side's loop alone, over one with both sides, and what the copies cost.
  const double ALONE[] = {potential.has(fuse::VDW) ? 0.55 : 0.0,
                          potential.has(fuse::VDW) ? 0.75 : 1.0};
  double cost = 0.05;
  for (const fuse::Side side : {fuse::VDW, fuse::COULOMB}) {
    if (!potential.has(side)) continue;
    const double share = all[side] / std::max<double>(static_cast<double>(atom->natoms), 1.0);
    const double reach = potential.only(side, rule.own_cutoffs ? 0.0 : -1.0).reach();
    cost += ALONE[side] * share * share * std::pow(reach / potential.reach(), 3);
  }
  return cost;
}

void FuseTuner::start(const fuse::Potential &potential, double site_distance,
                      const FuseSettings &given, fuse::Engine &its_engine)
{
  settings = given;
  engine = &its_engine;
  const bool misses_no_pair = neighbor->every == 1 && neighbor->delay <= 1 && !neighbor->build_once;
  rule = {false, misses_no_pair, site_distance};
  split_reason = !potential.has(fuse::COULOMB) || potential.layers() > 1 ? ""
      : site_distance > 0.0                                              ? "for the sites"
      : settings.split != "auto"                                         ? "as asked"
                                                                         : "by estimate";
  split_cost = split_reason == "by estimate" ? estimate_split(potential) : HUGE_VAL;

  const double atoms = static_cast<double>(atom->natoms) + 1.0;
  const double volume = domain->xprd * domain->yprd * (domain->dimension == 3 ? domain->zprd : 1.0);
  cells_per_atom = volume / std::pow(0.5 * potential.reach(), domain->dimension) / atoms;
  kind.clear();
  if (settings.tune == "on" && potential.reach() > 0.0)
    kind = fmt::format(
        "{}|{} ranks|{} {} split {}|{} {}d {} types|2^{} atoms, 2^{} cells each, {:.1f}",
        engine->identity(), comm->nprocs, settings.engine_key(), settings.precision, settings.split,
        potential.name(), domain->dimension, std::min(atom->ntypes, 5), std::ilogb(atoms),
        std::ilogb(cells_per_atom), split_cost);
  picks.clear();
  origin = recall() ? "remembered" : "";
  apply();
}

// What the cache has is taken only if it is a list of our own words.
bool FuseTuner::recall()
{
  if (kind.empty()) return false;
  if (!known.count(kind)) {
    const std::string text = comm->me ? "" : fuse::read_cached("tuning", kind).value_or("");
    const std::vector<std::string> words = utils::split_words(fuse_text_of_rank(0, text, lmp));
    Picks found;
    for (const Knob &knob : KNOBS)
      for (std::size_t n = 0; n + 1 < words.size(); n += 2)
        for (const std::string &value : knob.values())
          if (words[n] == knob.keyword && words[n + 1] == value) found[knob.keyword] = value;
    if (found.empty() || 2 * found.size() != words.size()) return false;
    known[kind] = found;
  }
  picks = known[kind];
  return true;
}

void FuseTuner::apply()
{
  FuseSettings chosen = settings;
  for (const auto &[keyword, value] : picks) chosen.at(keyword) = value;
  rule.splits = rule.site_distance > 0.0 ||
      (chosen.split == "auto" ? split_cost < 1.0 : chosen.split == "on");
  fuse::Choices choices = chosen.choices();
  // The box may grow during the run.
  if (picks.count("cells") && choices.cells == fuse::CellLayout::Dense)
    choices.cells = fuse::CellLayout::Roomy;
  engine->choose(choices);
}

std::string FuseTuner::value_in_use(const std::string &keyword) const
{
  const fuse::Choices now = engine->choices();
  const std::string mine = keyword == "split" ? (rule.splits ? "on" : "off")
      : keyword == "cells"  ? (now.cells == fuse::CellLayout::Sparse ? "sparse" : "dense")
      : keyword == "reduce" ? (now.reduction == fuse::Reduction::Shuffle ? "shuffle" : "shared")
                            : std::to_string(keyword == "lanes" ? now.lanes : now.block);
  return fuse_text_of_rank(0, mine, lmp);
}

bool FuseTuner::is_open(const std::string &keyword) const
{
  if (FuseSettings(settings).at(keyword) != "auto") return false;
  if (keyword == "split") return split_cost < HOPELESS_SPLIT;
  // Outside this range, the rule cannot be far wrong.
  if (keyword == "cells") return cells_per_atom > 2.0 && cells_per_atom < 0.5 * fuse::ROOMY_CELLS;
  if (keyword == "reduce")
    return value_in_use("lanes") != "1" && value_in_use(keyword) == "shuffle";
  return value_in_use(keyword) != "0";
}

void FuseTuner::tune(const std::function<void()> &rebuild, const std::function<void()> &step)
{
  const auto can_turn = [this](const Knob &knob) { return is_open(knob.keyword); };
  if (kind.empty() || !origin.empty() || update->nsteps < FEWEST_STEPS ||
      std::none_of(std::begin(KNOBS), std::end(KNOBS), can_turn))
    return;
  Trials trials(*this, rebuild, step);
  if (!step_times.count(kind)) trials.spent = 2.0 * (step_times[kind] = trials.one_step());
  if (!trials.afford(step_times[kind])) return;

  double least = trials.run(true, HUGE_VAL).value_or(0.0);
  for (const Knob &knob : KNOBS) {
    if (!can_turn(knob)) continue;
    const std::vector<std::string> values = knob.values();
    const int first = static_cast<int>(
        std::find(values.begin(), values.end(), value_in_use(knob.keyword)) - values.begin());
    int in_place = first;
    std::vector<double> rebuild_times(values.size(), trials.rebuild_time);
    const int best =
        fuse::walk_to_fastest(first, static_cast<int>(values.size()), least, [&](int n) {
          picks[knob.keyword] = values[in_place = n];
          apply();
          const std::optional<double> time = trials.run(knob.needs_lists, least);
          if (!time) in_place = -1;
          rebuild_times[n] = trials.rebuild_time;
          return time;
        });
    picks[knob.keyword] = values[best];
    trials.rebuild_time = rebuild_times[best];
    apply();
    if (knob.needs_lists && in_place != best) trials.relist();
  }

  known[kind] = picks;
  origin = fmt::format("timed in {:.2f} s", trials.spent);
  if (comm->me == 0) fuse::write_cached("tuning", kind, as_words(picks));
}

std::vector<std::string> FuseTuner::describe() const
{
  std::vector<std::string> lines;
  if (!split_reason.empty())
    lines.push_back(fmt::format("split: {}, {}", rule.splits ? "on" : "off",
                                picks.count("split") ? "as tuned" : split_reason));
  if (!picks.empty()) lines.push_back(fmt::format("tuned: {} ({})", as_words(picks), origin));
  return lines;
}
