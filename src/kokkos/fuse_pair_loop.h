#ifndef LMP_FUSE_PAIR_LOOP_H
#define LMP_FUSE_PAIR_LOOP_H

// The kernel of every two-body potential, on one of KOKKOS's lists. It uses no atomics: with a half
// list, each work item adds to answers of its own.

#include "kokkos/fuse_view_dialect.h"
#include "plan/executor.h"

namespace fuse::views {

#define FUSE_ALL_PARTS(X) \
  FUSE_VDW_PARTS(X) FUSE_PACKED_VDW_PARTS(X) X(table, 0) FUSE_COULOMB_PARTS(X)

#define FUSE_PART_NAME(name, shared) name,
enum class Part { none, FUSE_ALL_PARTS(FUSE_PART_NAME) };
#undef FUSE_PART_NAME

// By work item, atom and component.
using Answers = Kokkos::View<double ***, Kokkos::LayoutRight, Space>;
constexpr int TALLY_ROWS = ANSWER_ROWS - FORCE_ROWS;

// Each row has the type and the layout of the forces.
struct SpareForces {
  Kokkos::View<Forces::value_type **, Kokkos::LayoutRight, Space> rows;

  KOKKOS_FORCEINLINE_FUNCTION Triples<Forces> operator[](int row) const
  {
    return {&rows(row, 0), static_cast<int64>(rows.extent(1) / 3)};
  }
};

struct PairSums {
  double of[SUMS] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const PairSums &other)
  {
    UNROLLED (n, SUMS) of[n] += other.of[n];
  }
};

// Half of a potential. A pair of types has a record: its squared cutoff, then the coefficients.
struct PairSide {
  Part part = Part::none;
  Kokkos::View<double **, Kokkos::LayoutRight, Space> records;
  double weights[4] = {};    // by special bond
};

struct PairData {
  PairSide vdw, coulomb;
  Kokkos::View<double *, Space> reach_sq, curves;
  Kokkos::View<int, Space> too_close;    // set for a pair below the start of its table
  int ntypes = 0;
  double per_unit_sq = 1.0, self = 0.0;    // of charges

  Gathered<Positions> x;
  Arrays::t_int_1d_randomread type;
  Gathered<Scalars> q;
  Arrays::t_int_1d_const centers, lengths;
  Arrays::t_neighbors_2d_const neighbors;
  int ncenters = 0, per_item = 1;
  int reacting = 0;    // the neighbors below this index take their side of a pair

  // With a half list, item 0 adds to `f`, and item n to spare_forces[n - 1].
  Triples<Forces> f;
  SpareForces spare_forces;
  Answers tallies;
  bool per_atom = false;
};

// It first picks the pairs that are within the cutoff from BATCH neighbors, with no branch for a
// host to mispredict, and then chooses the formulas once for all of them.
template <int BATCH, Tally TALLY> struct PairLoop : PairData {
  using execution_space = Space;
  using value_type = PairSums;

  struct Near {
    double delta[3], rsq, fpair, energy[SIDES];
    int entry, pair;
  };

  template <Side SIDE_NOW, class Coefficients, class Formula>
  KOKKOS_FORCEINLINE_FUNCTION void add_side(const PairSide &side, Near *near, int found,
                                            Formula formula) const
  {
    for (int n = 0; n < found; n++) {
      Near &one = near[BATCH > 1 ? n : 0];
      const double *const record = &side.records(one.pair, 0);
      const double weight = side.weights[one.entry >> SBBITS & 3];
      // Atoms that exclude each other can be at the same place.
      if (one.rsq >= record[0] || (SIDE_NOW == VDW && weight == 0.0)) continue;
      const auto c = as_struct<Coefficients>(record + 1);
      const PairTerm term = formula(one.rsq, weight, c);
      const double factor = SIDE_NOW == VDW ? weight : q(one.entry & NEIGHMASK);
      one.fpair += factor * term.fpair;
      if (TALLY == Tally::Global) one.energy[SIDE_NOW] = factor * term.energy;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_vdw(Near *near, int found) const
  {
    switch (vdw.part) {
#define FUSE_VDW_CASE(name, shared)     \
  case Part::name:                      \
    return add_side<VDW, name##_coeff>( \
        vdw, near, found, [](double rsq, double, const name##_coeff &c) { return name(rsq, c); });
      FUSE_VDW_PARTS(FUSE_VDW_CASE)
      FUSE_PACKED_VDW_PARTS(FUSE_VDW_CASE)
#undef FUSE_VDW_CASE
      case Part::table:
        return add_side<VDW, table_coeff>(vdw, near, found,
                                          [this](double rsq, double, const table_coeff &c) {
                                            if (rsq < c.innersq) too_close() = 1;
                                            return table(rsq, c, curves.data());
                                          });
      default:
        return;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_coulomb(Near *near, int found, double charge) const
  {
    switch (coulomb.part) {
#define FUSE_COULOMB_CASE(name, shared)                                               \
  case Part::name:                                                                    \
    return add_side<COULOMB, name##_coeff>(                                           \
        coulomb, near, found, [=](double rsq, double weight, const name##_coeff &c) { \
          const PairTerm term = name(rsq, weight, c);                                 \
          return PairTerm{charge * term.fpair, charge * term.energy};                 \
        });
      FUSE_COULOMB_PARTS(FUSE_COULOMB_CASE)
#undef FUSE_COULOMB_CASE
      default:
        return;
    }
  }

  // Adds a pair to the sums, and to its atoms' tallies in `rows` if there are any.
  KOKKOS_FORCEINLINE_FUNCTION void tally(const Near &one, int i, double *rows, PairSums &sums) const
  {
    const int j = one.entry & NEIGHMASK;
    const double share = j < reacting ? 1.0 : 0.5;
    UNROLLED (n, 6)
      sums.of[SUM_VIRIAL + n] +=
          share * one.fpair * one.delta[FUSE_VIRIAL_A(n)] * one.delta[FUSE_VIRIAL_B(n)];
    if (TALLY != Tally::Global) return;
    sums.of[SUM_ENERGY] += share * one.energy[VDW];
    sums.of[SUM_COULOMB] += share * one.energy[COULOMB];
    for (int end = 0; per_atom && end < (j < reacting ? 2 : 1); end++) {
      double *const row = rows + static_cast<int64>(end ? j : i) * TALLY_ROWS;
      row[0] += 0.5 * (one.energy[VDW] + one.energy[COULOMB]);
      UNROLLED (n, 6)
        row[1 + n] += 0.5 * one.fpair * one.delta[FUSE_VIRIAL_A(n)] * one.delta[FUSE_VIRIAL_B(n)];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void on_atom(int i, Triples<Forces> forces, double *rows,
                                           PairSums &totals) const
  {
    const double here[3] = {x(i, 0), x(i, 1), x(i, 2)};
    const double charge = coulomb.part == Part::none ? 0.0 : q(i);
    const int first_pair = (type(i) - 1) * ntypes - 1, length = lengths(i);
    double force[3] = {};
    PairSums sums;

    for (int start = 0; start < length; start += BATCH) {
      Near near[BATCH];
      int found = 0;
      for (int n = start, end = Kokkos::min(start + BATCH, length); n < end; n++) {
        Near &one = near[BATCH > 1 ? found : 0];
        const int entry = neighbors(i, n), j = entry & NEIGHMASK, pair = first_pair + type(j);
        const double delta[3] = {here[0] - x(j, 0), here[1] - x(j, 1), here[2] - x(j, 2)};
        const double rsq = dot3(delta, delta);
        UNROLLED (k, 3) one.delta[k] = delta[k];
        one.rsq = rsq;
        one.fpair = 0.0;
        if (TALLY == Tally::Global) one.energy[VDW] = one.energy[COULOMB] = 0.0;
        one.entry = entry;
        one.pair = pair;
        found += rsq < reach_sq(pair);
      }
      add_vdw(near, found);
      if (charge != 0.0) add_coulomb(near, found, charge * per_unit_sq);
      for (int n = 0; n < found; n++) {
        const Near &one = near[BATCH > 1 ? n : 0];
        const int j = one.entry & NEIGHMASK;
        UNROLLED (k, 3) force[k] += one.fpair * one.delta[k];
        if (j < reacting)
          UNROLLED (k, 3) forces(j, k) -= one.fpair * one.delta[k];
        if (TALLY != Tally::None) tally(one, i, rows, sums);
      }
    }

    UNROLLED (k, 3) forces(i, k) += force[k];
    if (TALLY == Tally::Global) {
      sums.of[SUM_COULOMB] += self * charge * charge;
      if (per_atom) rows[static_cast<int64>(i) * TALLY_ROWS] += self * charge * charge;
    }
    if (TALLY != Tally::None) totals += sums;
  }

  KOKKOS_FUNCTION void operator()(int item, PairSums &sums) const
  {
    const int own = reacting ? item : 0;
    const Triples<Forces> forces = own ? spare_forces[own - 1] : f;
    double *const rows = per_atom ? &tallies(own, 0, 0) : nullptr;
    const int first = item * per_item, last = Kokkos::min(first + per_item, ncenters);
    for (int n = first; n < last; n++) on_atom(centers(n), forces, rows, sums);
  }

  KOKKOS_INLINE_FUNCTION void operator()(int item) const
  {
    PairSums unused;
    (*this)(item, unused);
  }
};

// Moves the spare forces into `f`, in a fixed order.
struct ForceMerger {
  Triples<Forces> f;
  SpareForces spare;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const
  {
    for (int item = 0; item < spare.rows.extent_int(0); item++)
      UNROLLED (k, 3) {
        f(i, k) += spare[item](i, k);
        spare[item](i, k) = 0.0;
      }
  }
};

}    // namespace fuse::views

#endif
