#include "stages/fuse_stage_queue.h"

#include "atom.h"
#include "comm.h"
#include "fuse_host_data.h"

#include <algorithm>

using namespace LAMMPS_NS;

FuseStageQueue::FuseStageQueue(LAMMPS *lmp, bool merges) :
    Pointers(lmp),
    on_host(
        [this] {
          return fuse::HostArrays{atom->nlocal, fuse_flat(atom->x), fuse_flat(atom->v),
                                  fuse_flat(atom->f), atom->mask};
        },
        [this](int first, int count, double *out) { fuse_inverse_masses(atom, first, count, out); },
        columns, comm->nthreads),
    planner(on_host, merges)
{
}

void FuseStageQueue::add(fuse::Stage stage, const char *owner, fuse::Planner::Delivery delivery)
{
  sums.follow(stage);
  planner.add(std::move(stage), owner, std::move(delivery));
}

std::vector<double> FuseStageQueue::sum_now(fuse::Stage stage, const char *owner)
{
  const auto values = std::make_shared<std::vector<double>>(stage.info().sums);
  add(std::move(stage), owner,
      [values](const double *mine) { std::copy_n(mine, values->size(), values->begin()); });
  planner.wait();
  std::vector<double> all(values->size());
  MPI_Allreduce(values->data(), all.data(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM,
                world);
  return all;
}

void FuseStageQueue::measure(std::vector<int> groupbits, const char *owner)
{
  // A pass that ends here anyway can make the sums that output will want.
  const auto is_missing = [this](int groupbit) { return groupbit && !sums.find(groupbit); };
  if (has_output && std::any_of(groupbits.begin(), groupbits.end(), is_missing))
    groupbits.insert(groupbits.end(), output_groups.begin(), output_groups.end());
  std::vector<int> missing;
  const auto mine = std::make_shared<std::vector<double>>();
  for (const int groupbit : groupbits) {
    if (!is_missing(groupbit) || std::count(missing.begin(), missing.end(), groupbit)) continue;
    missing.push_back(groupbit);
    add({fuse::StageKind::kinetic, groupbit, {1.0}}, owner,
        [mine](const double *tensor) { mine->insert(mine->end(), tensor, tensor + 6); });
  }
  planner.wait();
  if (missing.empty()) return;
  std::vector<fuse::KineticSums::Tensor> all(missing.size());
  MPI_Allreduce(mine->data(), all.data(), static_cast<int>(mine->size()), MPI_DOUBLE, MPI_SUM,
                world);
  for (std::size_t n = 0; n < missing.size(); n++) sums.store(missing[n], all[n]);
}

fuse::KineticSums::Tensor FuseStageQueue::kinetic(int groupbit)
{
  if (!sums.find(groupbit)) {
    if (!std::count(output_groups.begin(), output_groups.end(), groupbit))
      output_groups.push_back(groupbit);
    measure({groupbit}, "output");
  }
  return *sums.find(groupbit);
}

int FuseStageQueue::add_columns(std::initializer_list<fuse::Columns::Source> sources)
{
  const int first = columns.count();
  columns.sources.insert(columns.sources.end(), sources);
  return first;
}

void FuseStageQueue::need_images()
{
  const auto images_on = [this](int axis) {
    return [this, axis](int first, int count, double *out) {
      for (int n = 0; n < count; n++)
        out[n] = static_cast<int>((atom->image[first + n] >> (axis * IMGBITS)) & IMGMASK) - IMGMAX;
    };
  };
  if (columns.images < 0) columns.images = add_columns({images_on(0), images_on(1), images_on(2)});
}

std::vector<std::string> FuseStageQueue::describe_passes() const
{
  std::vector<fuse::Planner::Record> records = planner.records();
  std::stable_sort(records.begin(), records.end(),
                   [](const auto &a, const auto &b) { return a.count > b.count; });
  std::vector<std::string> lines(records.size());
  std::transform(records.begin(), records.end(), lines.begin(),
                 [](const auto &record) { return "pass: " + fuse::Planner::describe(record); });
  return lines;
}
