#include "gpu/results.h"

#include "gpu/atom_rows.h"

#include <utility>

namespace fuse::gpu {

Results::Results(Device &device) : device(device)
{
  totals.reserve(sizeof(double) * ROOM);
  log.reserve(sizeof(TroubleLog));
}

void Results::add(const Array &parts, int blocks, int count)
{
  if (unread + count > ROOM) fetch();
  device.launch(rows_variant(), "finish_sums", std::size_t{FUSE_BLOCK} * count,
                {blocks, unread, *parts, *totals});
  unread += count;
}

void Results::fetch()
{
  fetched.resize(fetched.size() + unread);
  totals.read(fetched.data() + fetched.size() - unread, sizeof(double) * unread);
  unread = 0;
}

std::vector<double> Results::take()
{
  fetch();
  return std::exchange(fetched, {});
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
