// The loop of every kind of term on the CPU. A chunk of terms is turned into rows, goes through its
// formula in vectors, and is added back to the atoms one value at a time.

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/term_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

using Real = Lanes<double>;
using D = Real::Tag;
using Terms = Formulas<Real>;
constexpr int W = TileShape<double>::W;
constexpr int CHUNK = 64, MOST_COEFFICIENTS = 7;

struct alignas(64) Chunk {
  double r[4][3][CHUNK], shared[4][SHARED_ROWS][CHUNK], coefficients[MOST_COEFFICIENTS][CHUNK];
  double f[4][3][CHUNK], sums[SUMS][CHUNK], trouble[CHUNK];
};

// Lanes past the end repeat the last term.
template <int ATOMS, int WIDTH>
void gather(const TermSet &set, const int *records, int count, const TermAtoms &atoms,
            bool has_coefficients, Chunk &chunk)
{
  const int padded = (count + W - 1) / W * W;
  const double *const x[3] = {atoms.x[0], atoms.x[1], atoms.x[2]};
  const double *const table = set.coefficients.data();
  for (int t = 0; t < padded; t++) {
    const int *record = records + std::min(t, count - 1) * (ATOMS + 1);
    UNROLLED (k, 3) {
      const double second = x[k][record[1]];
      UNROLLED (a, ATOMS)
        if (a != 1) chunk.r[a][k][t] = x[k][record[a]] - second;
    }
    if (has_coefficients) continue;
    const double *row = table + record[ATOMS] * std::size_t{WIDTH};
    UNROLLED (n, WIDTH) chunk.coefficients[n][t] = row[n];
  }
  if (!set.info().reads_shared) return;
  for (int t = 0; t < padded; t++) {
    const int *record = records + std::min(t, count - 1) * (ATOMS + 1);
    UNROLLED (a, ATOMS)
      UNROLLED (k, SHARED_ROWS) chunk.shared[a][k][t] = atoms.shared[k][record[a]];
  }
}

struct Images {
  Terms::Periods periods;
  Real sure_sq;    // an atom that is closer than this is its own nearest image
};

// Returns whether any term has trouble.
template <TermKind KIND, class Coeff, Terms::GroupTerm (*FORMULA)(const Terms::Group *, Coeff),
          bool TALLIES>
bool evaluate(const Images &images, int count, Chunk &chunk)
{
  constexpr TermInfo INFO = term_info(KIND);
  static_assert(sizeof(Coeff) == INFO.coefficients * sizeof(Real));
  static_assert(INFO.coefficients <= MOST_COEFFICIENTS);
  const D d;
  auto troubled = hn::FirstN(d, 0);
  for (int t = 0; t < count; t += W) {
    Terms::Group group;
    UNROLLED (a, INFO.atoms) {
      UNROLLED (k, 3) group.r[a][k].v = a == 1 ? hn::Zero(d) : hn::Load(d, chunk.r[a][k] + t);
      if (a != 1 && !hn::AllTrue(d, Terms::dot3(group.r[a], group.r[a]) < images.sure_sq))
        Terms::nearest_image(&images.periods, group.r[a]);
      UNROLLED (k, INFO.reads_shared * SHARED_ROWS)
        group.shared[a][k].v = hn::Load(d, chunk.shared[a][k] + t);
    }
    Real members[INFO.coefficients];
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the analyzer takes INFO for a variable
    UNROLLED (n, INFO.coefficients) members[n].v = hn::Load(d, chunk.coefficients[n] + t);

    const Terms::GroupTerm term = FORMULA(&group, as_struct<Coeff>(members));
    UNROLLED (a, INFO.atoms)
      UNROLLED (k, 3) hn::Store(term.f[a][k].v, d, chunk.f[a][k] + t);
    hn::Store(term.trouble.v, d, chunk.trouble + t);
    troubled = hn::Or(troubled, fabs(term.trouble) > Real::all(0.0));
    if (!TALLIES) continue;
    hn::Store(term.energy.v, d, chunk.sums[SUM_ENERGY] + t);
    hn::Store(term.coulomb.v, d, chunk.sums[SUM_COULOMB] + t);
    UNROLLED (n, 6)
      hn::Store(Terms::group_virial(&group, &term, INFO.atoms, n).v, d,
                chunk.sums[SUM_VIRIAL + n] + t);
  }
  return !hn::AllFalse(d, troubled);
}

template <int ATOMS>
void scatter(const Chunk &chunk, const int *records, int count, const TermAtoms &atoms, Tally tally,
             double *totals)
{
  const unsigned first = atoms.first, range = atoms.last - atoms.first;
  double *const f[3] = {atoms.f[0], atoms.f[1], atoms.f[2]};
  for (std::size_t t = 0; t < static_cast<std::size_t>(count); t++)
    UNROLLED (a, ATOMS) {
      const unsigned i = records[t * (ATOMS + 1) + a];
      if (i - first >= range) continue;
      UNROLLED (k, 3) f[k][i] += chunk.f[a][k][t];
    }
  if (tally == Tally::None) return;

  HWY_ALIGN double share[CHUNK];
  for (int t = 0; t < count; t++) {
    int taking = 0;
    UNROLLED (a, ATOMS) taking += records[t * (ATOMS + 1) + a] - first < range;
    share[t] = taking * (1.0 / ATOMS);
  }
  const D d;
  for (int t = count; t % W; t++) share[t] = 0.0;
  for (int n = 0; n < SUMS; n++) {
    auto sum = hn::Zero(d);
    for (int t = 0; t < count; t += W)
      sum = hn::MulAdd(hn::Load(d, share + t), hn::Load(d, chunk.sums[n] + t), sum);
    totals[n] += hn::GetLane(hn::SumOfLanes(d, sum));
  }
  for (int t = 0; t < count && tally == Tally::PerAtom; t++)
    for (int a = 0; a < ATOMS; a++) {
      const std::size_t i = records[t * (ATOMS + 1) + a];
      if (i - first >= range) continue;
      atoms.energy[i] += (chunk.sums[SUM_ENERGY][t] + chunk.sums[SUM_COULOMB][t]) / ATOMS;
      for (int n = 0; n < 6; n++) atoms.virial[n][i] += chunk.sums[SUM_VIRIAL + n][t] / ATOMS;
    }
}

struct TermLoops {
  decltype(&gather<2, 1>) collect;
  bool (*evaluate[2])(const Images &, int, Chunk &);
  decltype(&scatter<2>) distribute;
};

}    // namespace

void term_loop(const TermSet &set, const int *records, int count, const TermAtoms &atoms,
               Tally tally, double *totals, std::vector<Trouble> &troubles)
{
#define FUSE_TERM_LOOPS(name, atoms, coefficients, ...)                \
  {gather<atoms, coefficients>,                                        \
   {evaluate<TermKind::name, Terms::name##_coeff, Terms::name, false>, \
    evaluate<TermKind::name, Terms::name##_coeff, Terms::name, true>}, \
   scatter<atoms>},
  static constexpr TermLoops LOOPS[] = {FUSE_TERMS(FUSE_TERM_LOOPS)};
#undef FUSE_TERM_LOOPS
  const TermLoops &loops = LOOPS[static_cast<int>(set.kind)];

  double sure = HUGE_VAL;
  for (int k = 0; k < 3; k++)
    if (atoms.box.wraps[k]) sure = std::min(sure, 0.49 * thickness(atoms.box, k));
  Images images{{}, Real::all(sure * sure)};
  Terms::Periods &box = images.periods;
  for (int n = 0; n < 6; n++) {
    box.h[n] = Real::all(atoms.box.h[n]);
    box.h_inv[n] = Real::all(atoms.box.h_inv[n]);
    if (n < 3) box.periodic[n] = Real::all(atoms.box.wraps[n]);
  }
  Chunk chunk;
  const bool has_one_row = static_cast<int>(set.coefficients.size()) == set.info().coefficients;
  for (int done = 0; done < count; done += CHUNK) {
    const int size = std::min(CHUNK, count - done);
    const int *some = records + static_cast<std::size_t>(done) * set.width();
    loops.collect(set, some, size, atoms, has_one_row && done > 0, chunk);
    const bool troubled = loops.evaluate[tally != Tally::None](images, size, chunk);
    loops.distribute(chunk, some, size, atoms, tally, totals);
    for (int t = 0; t < size && troubled; t++)
      if (chunk.trouble[t] != 0.0) troubles.push_back({0, done + t, 0, chunk.trouble[t]});
  }
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(term_loop);

void add_terms(const TermSet &set, const int *records, int count, const TermAtoms &atoms,
               Tally tally, double *totals, std::vector<Trouble> &troubles)
{
  HWY_DYNAMIC_DISPATCH(term_loop)(set, records, count, atoms, tally, totals, troubles);
}

}    // namespace fuse::cpu
#endif
