#include "kokkos/fuse_view_executor.h"

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "fix.h"
#include "fuse_host_data.h"
#include "kokkos.h"
#include "kokkos/fuse_pass_loop.h"
#include "neighbor.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>

using namespace LAMMPS_NS;

namespace fuse::views {
namespace {

using ColumnTable = Kokkos::View<double **, Kokkos::LayoutRight, Space>;

Mask kokkos_mask(unsigned parts)
{
  constexpr std::pair<unsigned, Mask> MASKS[] = {{USES_X, X_MASK},
                                                 {USES_V, V_MASK},
                                                 {USES_F, F_MASK},
                                                 {USES_MASS, TYPE_MASK | RMASS_MASK},
                                                 {USES_IMAGE, IMAGE_MASK}};
  Mask mask = EMPTY_MASK;
  for (const auto &[part, bits] : MASKS) mask |= parts & part ? bits : EMPTY_MASK;
  return mask;
}

template <int BLOCK> void launch(const PassData &data, int count, double *sums)
{
  const PassLoop<BLOCK> loop{data, count};
  const Kokkos::RangePolicy<Space> items(0, (data.atoms + BLOCK - 1) / BLOCK);
  if (count)
    Kokkos::parallel_reduce("fuse:pass", items, loop,
                            Kokkos::View<double *, Kokkos::HostSpace>(sums, count));
  else
    Kokkos::parallel_for("fuse:pass", items, loop);
}

class ViewExecutor final : public FuseViewExecutor {
 public:
  ViewExecutor(LAMMPS *lmp, const Columns &columns, bool unsettled) :
      lmp(lmp), atoms(*static_cast<AtomKokkos *>(lmp->atom)), columns(columns),
      unsettled(unsettled), batches(works_in_batches(lmp)),
      inverse_masses("fuse:inverse_masses", atoms.ntypes + 1)
  {
    load_masses();
  }

  void run(const Sweep &sweep) override;
  std::vector<double> collect() override { return std::exchange(results, {}); }
  void download_column(int column, double *values) override;
  void call_stock(const Fix &fix, const std::function<void()> &code) override;
  std::string place() const override { return describe_place(batches); }

 private:
  template <class Table> auto column_of(const Table &all, int column) const
  {
    return Kokkos::subview(all, column, std::pair(0, atoms.nlocal));
  }
  void load_masses();
  void fit_table();
  void load_columns(const Pass &pass);
  PassData describe(const Pass &pass) const;

  LAMMPS *const lmp;
  AtomKokkos &atoms;
  const Columns &columns;
  const bool unsettled, batches;
  Kokkos::View<double *, Space> inverse_masses;
  ColumnTable table;
  ColumnTable::host_mirror_type host_table;
  std::bitset<Columns::MAX> loaded;
  bigint rebuilds = -1;    // when they were loaded
  std::vector<double> results;
};

void ViewExecutor::load_masses()
{
  const auto values = Kokkos::create_mirror_view(inverse_masses);
  for (int type = 1; type <= atoms.ntypes && atoms.mass && !atoms.rmass; type++)
    values(type) = 1.0 / atoms.mass[type];
  Kokkos::deep_copy(inverse_masses, values);
}

void ViewExecutor::fit_table()
{
  if (table.extent_int(0) == columns.count() && table.extent_int(1) >= atoms.nlocal) return;
  table = ColumnTable("fuse:columns", columns.count(), atoms.nmax);
  host_table = Kokkos::create_mirror_view(table);
  loaded.reset();
}

void ViewExecutor::load_columns(const Pass &pass)
{
  fit_table();
  if (std::exchange(rebuilds, lmp->neighbor->ncalls) != lmp->neighbor->ncalls || unsettled)
    loaded.reset();
  for (const Stage &stage : pass.stages)
    for (int c = stage.column; c < stage.column + stage.info().columns; c++) {
      if (loaded[c] || !columns.sources[c]) continue;
      atoms.sync(Host, TAG_MASK | TYPE_MASK | RMASS_MASK);
      columns.sources[c](0, atoms.nlocal, column_of(host_table, c).data());
      Kokkos::deep_copy(column_of(table, c), column_of(host_table, c));
      loaded.set(c);
    }
}

PassData ViewExecutor::describe(const Pass &pass) const
{
  const AtomArrays arrays{Triples<Positions>::of(atoms.k_x.view<Space>()),
                          Triples<Velocities>::of(atoms.k_v.view<Space>()),
                          Triples<Forces>::of(atoms.k_f.view<Space>()),
                          atoms.k_mask.view<Space>().data(),
                          atoms.k_type.view<Space>().data(),
                          atoms.k_image.view<Space>().data(),
                          atoms.rmass ? atoms.k_rmass.view<Space>().data() : nullptr,
                          inverse_masses.data(),
                          table.data(),
                          static_cast<int64>(table.stride(0))};
  PassData data{atoms.nlocal, 0, pass.reads() | pass.writes(), pass.writes(), {}, {}, arrays};
  int args = 0, sums = 0;
  for (const Stage &stage : pass.stages) {
    data.steps[data.stages++] = {stage.kind, stage.groupbit, stage.column, args,
                                 stage.sums() ? sums : -1};
    std::copy(stage.args.begin(), stage.args.end(), data.args + args);
    args += static_cast<int>(stage.args.size());
    sums += stage.sums();
  }
  return data;
}

void ViewExecutor::run(const Sweep &sweep)
{
  const Pass &pass = sweep.pass;
  const unsigned parts = pass.reads() | pass.writes();
  if (sweep.forces || parts & ~KNOWN_PARTS)
    throw std::runtime_error("a stage needs values that KOKKOS's views do not hold");
  if (unsettled && parts & USES_MASS) load_masses();
  load_columns(pass);
  atoms.sync(SIDE, kokkos_mask(parts) | MASK_MASK);

  const int count = pass.sums();
  results.resize(results.size() + count);
  double *const sums = results.data() + results.size() - count;
  constexpr int BLOCK = ON_HOST ? 128 : 1;
  (batches ? launch<BLOCK> : launch<1>) (describe(pass), count, sums);
  atoms.modified(SIDE, kokkos_mask(pass.writes()));
}

void ViewExecutor::download_column(int column, double *values)
{
  fit_table();
  Kokkos::deep_copy(Kokkos::View<double *, Kokkos::HostSpace>(values, atoms.nlocal),
                    column_of(table, column));
}

void ViewExecutor::call_stock(const Fix &fix, const std::function<void()> &code)
{
  atoms.sync(fix.execution_space, fix.datamask_read);
  {
    // Code that knows nothing of views has KOKKOS copy around whatever it calls there.
    int &copies = lmp->kokkos->auto_sync;
    const FuseOverride<int> automatic(copies, copies || !fix.kokkosable);
    code();
  }
  atoms.modified(fix.execution_space, fix.datamask_modify);
}

}    // namespace
}    // namespace fuse::views

std::unique_ptr<FuseViewExecutor> FuseViewExecutor::make(LAMMPS *lmp, const fuse::Columns &columns,
                                                         bool unsettled)
{
  return std::make_unique<fuse::views::ViewExecutor>(lmp, columns, unsettled);
}
