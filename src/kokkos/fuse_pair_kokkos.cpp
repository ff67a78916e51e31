#include "atom_kokkos.h"
#include "atom_masks.h"
#include "force.h"
#include "fuse_host_data.h"
#include "fuse_tallies.h"
#include "fuse_views.h"
#include "kokkos.h"
#include "kokkos/fuse_pair_loop.h"
#include "kokkos/verlet_fuse_kokkos.h"
#include "neigh_list_kokkos.h"
#include "neigh_request.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <map>
#include <tuple>

using namespace LAMMPS_NS;

namespace fuse::views {
namespace {

template <class View, class... Extents>
View upload(const std::vector<double> &values, Extents... extents)
{
  View view("fuse:coefficients", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  std::copy(values.begin(), values.end(), host.data());
  Kokkos::deep_copy(view, host);
  return view;
}

template <int BATCH> PairSums launch(const PairData &data, int count, Tally tally)
{
  const Kokkos::RangePolicy<Space> items(0, count);
  PairSums sums;
  if (tally == Tally::None)
    Kokkos::parallel_for("fuse:pair", items, PairLoop<BATCH, Tally::None>{data});
  else if (tally == Tally::Virial)
    Kokkos::parallel_reduce("fuse:pair", items, PairLoop<BATCH, Tally::Virial>{data}, sums);
  else
    Kokkos::parallel_reduce("fuse:pair", items, PairLoop<BATCH, Tally::Global>{data}, sums);
  return sums;
}

class ViewPair final : public FuseViewPair {
 public:
  ViewPair(LAMMPS *lmp, Pair &pair);
  ~ViewPair() override { marks() = stock_marks; }

  void load(const Potential &potential, double self, bool weighs) override;
  void compute(int eflag, int vflag) override;
  std::string summary(bigint evaluations) const override
  {
    return fmt::format("pair: {} ran {} times in double precision on {} with {} lists", name,
                       evaluations, describe_place(batches), full ? "full" : "half");
  }

 private:
  std::tuple<ExecutionSpace &, int &, Mask &, Mask &> marks() const
  {
    return std::tie(pair.execution_space, pair.kokkosable, pair.datamask_read,
                    pair.datamask_modify);
  }
  PairSide load_side(const Potential &potential, Side side, std::vector<double> &reach_sq) const;
  PairData gather(const FuseTallies &wanted, int items);
  void add_atom_tallies(const Answers &rows, const FuseTallies &wanted) const;

  LAMMPS *const lmp;
  Pair &pair;
  const std::tuple<ExecutionSpace, int, Mask, Mask> stock_marks;
  // A half list would need atomics on a device.
  const bool batches, full;
  PairData lasting;    // holds no view of LAMMPS's, which would keep old arrays alive
  std::string name;
  bool weighs_special_bonds = true;
};

ViewPair::ViewPair(LAMMPS *lmp, Pair &pair) :
    lmp(lmp), pair(pair), stock_marks(marks()), batches(works_in_batches(lmp)),
    full(!batches || lmp->kokkos->neighflag == FULL)
{
  constexpr Mask RESULTS = F_MASK | ENERGY_MASK | VIRIAL_MASK;
  marks() = std::tuple(SIDE, 1, X_MASK | TYPE_MASK | Q_MASK | RESULTS, RESULTS);
  NeighRequest *request = lmp->neighbor->find_request(&pair);
  request->set_kokkos_device(1);
  if (full) request->enable_full();
  lasting.too_close = Kokkos::View<int, Space>("fuse:too_close");
}

PairSide ViewPair::load_side(const Potential &potential, Side side,
                             std::vector<double> &reach_sq) const
{
  if (!potential.has(side)) return {};
#define FUSE_PART_ENTRY(name, shared) {#name, Part::name},
  static const std::map<std::string, Part> PARTS{FUSE_ALL_PARTS(FUSE_PART_ENTRY)};
#undef FUSE_PART_ENTRY
  const auto part = PARTS.find(potential.formula(side));
  if (part == PARTS.end())
    lmp->error->all(FLERR, "FUSE cannot run {} on KOKKOS's views; choose another fuse device",
                    potential.formula(side));

  const TypeTable<double> table = potential.force_table<double>(side);
  std::vector<double> records;
  for (int n = 0; n < table.count; n++) {
    const int i = n / table.ntypes, j = n % table.ntypes;
    for (int field = 0; field < table.fields; field++) records.push_back(table.at(i, field, j));
    records.insert(records.end(), table.shared.begin(), table.shared.end());
    reach_sq[n] = std::max(reach_sq[n], table.at(i, 0, j));
  }
  return {part->second,
          upload<decltype(PairSide::records)>(records, table.count, records.size() / table.count),
          {}};
}

void ViewPair::load(const Potential &potential, double self, bool weighs)
{
  using Values = Kokkos::View<double *, Space>;
  lasting.ntypes = potential.ntypes();
  std::vector<double> reach_sq(static_cast<std::size_t>(lasting.ntypes) * lasting.ntypes);
  lasting.vdw = load_side(potential, VDW, reach_sq);
  lasting.coulomb = load_side(potential, COULOMB, reach_sq);
  lasting.reach_sq = upload<Values>(reach_sq, reach_sq.size());
  const std::vector<double> knots = potential.knots<double>();
  lasting.curves = upload<Values>(knots, knots.size());
  lasting.per_unit_sq = std::pow(fuse_charge_unit(lmp), -2);
  lasting.self = self;
  weighs_special_bonds = weighs;
  name = potential.name();
}

PairData ViewPair::gather(const FuseTallies &wanted, int items)
{
  const auto &atoms = *static_cast<AtomKokkos *>(lmp->atom);
  const auto &list = *static_cast<NeighListKokkos<Space> *>(pair.list);
  const int owners = full ? 1 : items;
  auto &spare = lasting.spare_forces.rows;
  const std::size_t length = std::size_t{3} * atoms.nmax;
  if (owners > 1 && spare.extent(1) < length)
    spare = decltype(SpareForces::rows)("fuse:spare_forces", owners - 1, length);

  PairData data = lasting;
  for (int n = 0; n < 4; n++) {
    data.vdw.weights[n] = weighs_special_bonds ? lmp->force->special_lj[n] : 1.0;
    data.coulomb.weights[n] = lmp->force->special_coul[n];
  }
  data.x = atoms.k_x.view<Space>();
  data.f = Triples<Forces>::of(atoms.k_f.view<Space>());
  data.type = atoms.k_type.view<Space>();
  data.q = atoms.k_q.view<Space>();
  data.centers = list.d_ilist;
  data.lengths = list.d_numneigh;
  data.neighbors = list.d_neighbors;
  data.ncenters = list.inum;
  data.per_item = (list.inum + items - 1) / items;
  data.reacting = full ? 0 : atoms.nlocal + (lmp->force->newton_pair ? atoms.nghost : 0);
  data.per_atom = wanted.atom_energy || wanted.atom_virial;
  if (data.per_atom)
    data.tallies =
        Answers("fuse:tallies", owners, std::max(atoms.nlocal, data.reacting), TALLY_ROWS);
  return data;
}

void ViewPair::add_atom_tallies(const Answers &rows, const FuseTallies &wanted) const
{
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rows);
  for (std::size_t item = 0; item < host.extent(0); item++)
    for (std::size_t i = 0; i < host.extent(1); i++) {
      if (wanted.atom_energy) wanted.atom_energy[i] += host(item, i, 0);
      for (int n = 0; n < 6 && wanted.atom_virial; n++)
        wanted.atom_virial[6 * i + n] += host(item, i, 1 + n);
    }
}

void ViewPair::compute(int eflag, int vflag)
{
  fuse_start_tallies(&pair, eflag, vflag);
  const int centers = pair.list->inum;
  if (!centers) return;
  auto &atoms = *static_cast<AtomKokkos *>(lmp->atom);
  atoms.sync(SIDE, pair.datamask_read);

  const FuseTallies wanted(&pair);
  const int items = batches ? Space().concurrency() : centers;
  const PairData data = gather(wanted, items);
  constexpr int BATCH = ON_HOST ? 64 : 1;
  const PairSums sums =
      (batches ? launch<BATCH> : launch<1>) (data, items, fuse_tally_for(eflag, vflag));
  if (data.spare_forces.rows.size())
    Kokkos::parallel_for("fuse:merge", Kokkos::RangePolicy<Space>(0, data.reacting),
                         ForceMerger{data.f, data.spare_forces});
  atoms.modified(SIDE, pair.datamask_modify);

  wanted.add(sums.of);
  if (data.per_atom) add_atom_tallies(data.tallies, wanted);

  int too_close = 0;
  if (data.vdw.part == Part::table) Kokkos::deep_copy(too_close, data.too_close);
  if (too_close)
    lmp->error->one(FLERR, "Pair distance < table inner cutoff on step {}", lmp->update->ntimestep);
}

}    // namespace
}    // namespace fuse::views

bool LAMMPS_NS::fuse_offer_view_pairs()
{
  FuseViewPair::make = [](LAMMPS *lmp, Pair &pair) -> std::unique_ptr<FuseViewPair> {
    return std::make_unique<fuse::views::ViewPair>(lmp, pair);
  };
  FuseViewPair::views_are_on_device = !fuse::views::ON_HOST;
  return true;
}
