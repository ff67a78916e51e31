#include "plan/planner.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace fuse {

void Planner::add(Stage stage, const char *owner, Delivery delivery)
{
  stage.summing = static_cast<bool>(delivery);
  const Pass &pass = open.pass;
  if (!merges) end(PassEnd::Unmerged);
  const std::size_t args = pass.total([](const Stage &earlier) { return earlier.args.size(); });
  if (pass.stages.size() == Pass::MAX_STAGES || args + stage.args.size() > Pass::MAX_ARGS ||
      pass.sums() + stage.sums() > Pass::MAX_SUMS)
    end(PassEnd::Full);
  if (delivery) promised.push_back({stage.sums(), std::move(delivery)});
  owners.emplace_back(owner, stage.kind);
  open.pass.stages.push_back(std::move(stage));
}

void Planner::add_forces(const Evaluation &evaluation, Delivery delivery)
{
  end(evaluation.adds ? PassEnd::MoreForces : PassEnd::Forces);
  open.forces = evaluation;
  if (open.tally_results()) promised.push_back({open.tally_results(), std::move(delivery)});
}

void Planner::end_for_forces(double trigger_sq)
{
  open.pass.trigger_sq = trigger_sq;
  end(PassEnd::Forces);
}

void Planner::wait()
{
  if (!promised.empty()) end(PassEnd::Sum);
  deliver();
}

void Planner::end_for_host()
{
  end(PassEnd::Host);
  deliver();
}

void Planner::abandon()
{
  for (Pending &pending : promised) pending.delivery = nullptr;
  for (Pending &pending : launched) pending.delivery = nullptr;
  end_for_host();
}

void Planner::end(PassEnd why)
{
  if (!open.forces && open.pass.stages.empty() && !open.pass.watches()) return;
  record(why);
  // Everything is taken out first, so that after a failure nothing runs twice.
  Sweep sweep = std::exchange(open, {open.precision, {}, {}, true});
  std::vector<Pending> results = std::exchange(promised, {});
  owners.clear();
  sweep.keeps_forces = why != PassEnd::Forces;
  executor->run(sweep);
  std::ranges::move(results, std::back_inserter(launched));
  // A sum can report an error, which should not wait long.
  constexpr std::size_t MOST_UNDELIVERED = 256;
  if (!executor->runs_ahead() || launched.size() > MOST_UNDELIVERED) deliver();
}

void Planner::deliver()
{
  if (launched.empty()) return;
  const std::vector<Pending> due = std::exchange(launched, {});
  const std::vector<double> results = executor->collect();
  const double *next = results.data();
  for (const Pending &pending : due) {
    if (pending.delivery) pending.delivery(next);
    next += pending.values;
  }
}

void Planner::record(PassEnd why)
{
  const bool forces = open.forces.has_value();
  // The pieces of a step's forces are no passes.
  if (forces && owners.empty() && (why == PassEnd::MoreForces || !open.forces->writes_forces))
    return;
  const auto same = std::ranges::find_if(history, [&](const Record &known) {
    return known.end == why && known.forces == forces && known.stages == owners;
  });
  // Fixes with unrelated periods could make any number of kinds.
  constexpr std::size_t MOST_RECORDS = 64;
  if (same != history.end())
    same->count++;
  else if (history.size() < MOST_RECORDS)
    history.push_back({forces, owners, why, 1});
}

std::string Planner::describe(const Record &record)
{
  std::string text = record.forces ? "forces" : "";
  const char *owner = nullptr;
  for (const auto &[next_owner, kind] : record.stages) {
    if (!owner || std::strcmp(owner, next_owner) != 0)
      text += (text.empty() ? "" : ", ") + std::string(next_owner) + ":";
    owner = next_owner;
    text += std::string(" ") + stage_info(kind).name;
  }
  constexpr const char *REASONS[] = {
      "the forces need all atoms in place", "other forces follow", "a global sum is needed",
      "host code reads the atoms",          "it is full",          "merge is off"};
  return (text.empty() ? "displacements" : text) + "; ends because " +
      REASONS[static_cast<int>(record.end)] + " (" + std::to_string(record.count) + "x)";
}

}    // namespace fuse
