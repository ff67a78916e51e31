#include "cpu/host_executor.h"

#include "cpu/loops.h"
#include "cpu/parallel.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace fuse {

using cpu::BLOCK_SLOTS;

namespace {

std::bitset<Columns::MAX> columns_of(const Pass &pass, const Columns &columns)
{
  std::bitset<Columns::MAX> used;
  for (const Stage &stage : pass.stages)
    for (int n = 0; n < stage.info().columns; n++) used.set(stage.column + n);
  for (int k = 0; k < 3 && pass.reads() & USES_IMAGE; k++) used.set(columns.images + k);
  return used;
}

}    // namespace

HostExecutor::HostExecutor(std::function<HostArrays()> arrays, Columns::Source inverse_mass,
                           const Columns &columns, int threads) :
    arrays(std::move(arrays)), inverse_mass(std::move(inverse_mass)), columns(columns),
    threads(threads)
{
}

// Turns a block at a time into rows, which stay in L1 for all the stages.
void HostExecutor::run_share(const Pass &pass, const HostArrays &host, int first_block,
                             int last_block, double *sums)
{
  alignas(64) double state[STATE_ROWS][BLOCK_SLOTS] = {}, forces[FORCE_ROWS][BLOCK_SLOTS] = {};
  alignas(64) double extra[Columns::MAX][BLOCK_SLOTS];
  alignas(64) int mask[BLOCK_SLOTS];
  cpu::BlockRows rows{};
  for (int r = 0; r < STATE_ROWS; r++) rows.state[r] = state[r];
  for (int k = 0; k < FORCE_ROWS; k++) rows.answers[ROW_F + k] = forces[k];
  for (int c = 0; c < columns.count(); c++) rows.extra[c] = extra[c];
  std::fill_n(extra[0], columns.count() * BLOCK_SLOTS, 0.0);
  rows.mask = mask;
  rows.images = columns.images;

  const unsigned reads = pass.reads(), writes = pass.writes();
  const auto used = columns_of(pass, columns);
  const struct {
    unsigned part;
    double *host;
    double *const *rows;
  } vectors[] = {{USES_X, host.x, rows.state + ROW_X},
                 {USES_V, host.v, rows.state + ROW_V},
                 {USES_F, host.f, rows.answers + ROW_F}};

  for (int block = first_block; block < last_block; block++) {
    const int first = block * BLOCK_SLOTS, count = std::min(BLOCK_SLOTS, host.count - first);
    std::fill(std::copy_n(host.mask + first, count, mask), std::end(mask), 0);
    for (const auto &vector : vectors)
      if (reads & vector.part)
        cpu::split_triples(vector.host + 3 * std::size_t(first), count, vector.rows);
    if (reads & USES_MASS) inverse_mass(first, count, state[ROW_INVERSE_MASS]);
    for (int c = 0; c < columns.count(); c++) {
      if (!used[c]) continue;
      if (columns.sources[c])
        columns.sources[c](first, count, extra[c]);
      else
        std::copy_n(&scratch[c][first], count, extra[c]);
    }

    cpu::run_pass(pass, rows, count, sums);

    for (const auto &vector : vectors)
      if (writes & vector.part)
        cpu::join_triples(vector.rows, count, vector.host + 3 * std::size_t(first));
    for (int c = 0; c < columns.count() && writes & USES_OWN; c++)
      if (used[c] && !columns.sources[c]) std::copy_n(extra[c], count, &scratch[c][first]);
    for (std::size_t c = 0; c < columns.sinks.size(); c++)
      if (used[c]) columns.sinks[c](first, count, extra[c]);
  }
}

void HostExecutor::run(const Sweep &sweep)
{
  const HostArrays host = arrays();
  for (int c = 0; c < columns.count(); c++)
    if (!columns.sources[c]) scratch[c].resize(host.count);
  const long blocks = (host.count + BLOCK_SLOTS - 1) / BLOCK_SLOTS;
  std::vector<std::array<double, Pass::MAX_SUMS>> sums(threads);
  cpu::for_each_share(threads, [&](int t) {
    run_share(sweep.pass, host, static_cast<int>(blocks * t / threads),
              static_cast<int>(blocks * (t + 1) / threads), sums[t].data());
  });
  for (int n = 0, count = sweep.pass.sums(); n < count; n++) {
    results.push_back(0.0);
    for (const auto &share : sums) results.back() += share[n];
  }
}

std::vector<double> HostExecutor::collect()
{
  return std::exchange(results, {});
}

void HostExecutor::download_column(int column, double *values)
{
  scratch[column].resize(arrays().count);
  std::copy(scratch[column].begin(), scratch[column].end(), values);
}

}    // namespace fuse
