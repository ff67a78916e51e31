#include "gpu/results.h"

#include "gpu/atom_rows.h"

#include <utility>

namespace fuse::gpu {

Results::Results(Device &device) : device(device)
{
  log.reserve(sizeof(TroubleLog));
}

void Results::add(const Array &parts, int blocks, int count)
{
  if (unread + count > ROOM) fetch();
  device.launch(rows_variant(), "finish_sums", std::size_t{FUSE_BLOCK} * count,
                {blocks, unread, *parts, totals.for_kernels()});
  unread += count;
}

void Results::fetch()
{
  if (!unread) return;
  device.waits++;
  totals.post(sizeof(double) * unread);
  const double *const first = totals.collect<double>();
  fetched.insert(fetched.end(), first, first + std::exchange(unread, 0));
}

std::vector<double> Results::take()
{
  fetch();
  return std::exchange(fetched, {});
}

void Results::post_status(const Array &status)
{
  device.launch(rows_variant(), "write_notice", 1, {*status, *log, notices.for_kernels()});
  notices.post(sizeof(Notice));
  logged_since_post = false;
}

Notice Results::collect_status()
{
  const Notice notice = *notices.collect<Notice>();
  may_have_troubles = notice.has_troubles || logged_since_post;
  return notice;
}

Notice Results::read_status(const Array &status)
{
  device.waits++;
  post_status(status);
  return collect_status();
}

std::vector<Trouble> Results::take_troubles()
{
  if (!std::exchange(may_have_troubles, false)) return {};
  const TroubleLog copy = log.first<TroubleLog>(1)[0];
  std::vector<Trouble> found(copy.others, copy.others + std::min(copy.count, FUSE_TROUBLE_ROOM));
  if (copy.fatal.value < 0.0) found.push_back(copy.fatal);
  if (!found.empty()) log.zero();
  return found;
}

}    // namespace fuse::gpu
