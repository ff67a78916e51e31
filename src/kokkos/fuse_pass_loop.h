#ifndef LMP_FUSE_PASS_LOOP_H
#define LMP_FUSE_PASS_LOOP_H

// The kernel of every pass. Kokkos compiles ahead of time, so the list of stages is data, and all
// threads take the same way through it.

#include "kokkos/fuse_view_dialect.h"
#include "plan/stage.h"

namespace fuse::views {

// The parts of a particle that this loop can load and store.
constexpr unsigned KNOWN_PARTS =
    USES_X | USES_V | USES_F | USES_MASS | USES_IMAGE | USES_NOISE | USES_OWN;

struct AtomArrays {
  Triples<Positions> x;
  Triples<Velocities> v;
  Triples<Forces> f;
  const int *mask, *type;
  const LAMMPS_NS::imageint *image;
  const Scalars::value_type *rmass;    // null if masses go by type
  const double *inverse_masses;
  double *columns;
  int64 column_length;

  KOKKOS_FORCEINLINE_FUNCTION double &own(int column, int i) const
  {
    return columns[column * column_length + i];
  }
};

struct PassData {
  struct Step {
    StageKind kind;
    int groupbit, column, first_arg;
    int first_sum;    // negative if its sums are not wanted
  };

  int atoms, stages;
  unsigned reads, writes;
  Step steps[Pass::MAX_STAGES];
  double args[Pass::MAX_ARGS];
  AtomArrays arrays;
};

// Each work item has BLOCK atoms. One atom stays in registers for the whole pass. A larger block
// stays in L1 while it goes through one stage after another.
template <int BLOCK> struct PassLoop : PassData {
  using execution_space = Space;
  using value_type = double[];
  int value_count;

  struct Triple {
    double parts[3];
    KOKKOS_FORCEINLINE_FUNCTION double &operator()(int, int k) { return parts[k]; }
  };
  struct Held {
    Triple x, v, f;
  };

  template <unsigned READS, unsigned WRITES, int COLUMNS, int NSUMS, class Args, class Vectors,
            class Formula>
  KOKKOS_FORCEINLINE_FUNCTION void run_stage(const Step &step, Vectors &at, int first, int last,
                                             double *sums, Formula formula) const
  {
    if constexpr (((READS | WRITES) & ~KNOWN_PARTS) == 0) {
      const Args given = as_struct<Args>(args + step.first_arg);
      const int groupbit = step.groupbit, column = step.column;
      const AtomArrays all = arrays;
      unsigned key[FUSE_NOISE_WORDS] = {};
      if constexpr ((READS & USES_NOISE) != 0)
        UNROLLED (n, FUSE_NOISE_WORDS)
          key[n] = static_cast<unsigned>(args[step.first_arg + sizeof(Args) / sizeof(double) + n]);
      double totals[NSUMS + 1] = {};

      for (int i = first; i < last; i++) {
        if (!(all.mask[i] & groupbit)) continue;
        Particle before{};
        UNROLLED (k, 3) {
          if (READS & USES_X) before.x[k] = at.x(i, k);
          if (READS & USES_V) before.v[k] = at.v(i, k);
          if (READS & USES_F) before.f[k] = at.f(i, k);
          if (READS & USES_IMAGE)
            before.image[k] = static_cast<int>((all.image[i] >> (k * IMGBITS)) & IMGMASK) - IMGMAX;
        }
        if (READS & USES_MASS)
          before.inverse_mass = all.rmass ? 1.0 / all.rmass[i] : all.inverse_masses[all.type[i]];
        UNROLLED (c, COLUMNS) before.own[c] = all.own(column + c, i);
        if (READS & USES_NOISE)
          uniform_noise(key, static_cast<uint64>(static_cast<int64>(before.own[0])), before.noise);

        const Particle after = formula(before, given);

        UNROLLED (k, 3) {
          if (WRITES & USES_X) at.x(i, k) = after.x[k];
          if (WRITES & USES_V) at.v(i, k) = after.v[k];
          if (WRITES & USES_F) at.f(i, k) = after.f[k];
        }
        UNROLLED (c, COLUMNS)
          if (WRITES & USES_OWN && c >= FUSE_FIRST_WRITTEN_COLUMN)
            all.own(column + c, i) = after.own[c];
        UNROLLED (n, NSUMS) totals[n] += after.sum[n];
      }
      if (step.first_sum >= 0)
        UNROLLED (n, NSUMS) sums[step.first_sum + n] += totals[n];
    }
  }

  template <class Vectors>
  KOKKOS_FORCEINLINE_FUNCTION void run_stages(Vectors &at, int first, int last, double *sums) const
  {
    for (int s = 0; s < stages; s++) {
      switch (steps[s].kind) {
#define FUSE_STAGE_CASE(name, formula, reads, writes, columns, nsums) \
  case StageKind::name:                                               \
    run_stage<reads, writes, columns, nsums, formula##_args>(         \
        steps[s], at, first, last, sums,                              \
        [](const auto &p, const auto &a) { return formula(p, a); });  \
    break;
        FUSE_STAGES(FUSE_STAGE_CASE)
#undef FUSE_STAGE_CASE
      }
    }
  }

  KOKKOS_FUNCTION void operator()(int item, double *sums) const
  {
    if constexpr (BLOCK > 1) {
      AtomArrays in_place = arrays;
      run_stages(in_place, item * BLOCK, Kokkos::min(item * BLOCK + BLOCK, atoms), sums);
    } else {
      Held held{};
      UNROLLED (k, 3) {
        if (reads & USES_X) held.x.parts[k] = arrays.x(item, k);
        if (reads & USES_V) held.v.parts[k] = arrays.v(item, k);
        if (reads & USES_F) held.f.parts[k] = arrays.f(item, k);
      }
      run_stages(held, item, item + 1, sums);
      UNROLLED (k, 3) {
        if (writes & USES_X) arrays.x(item, k) = held.x.parts[k];
        if (writes & USES_V) arrays.v(item, k) = held.v.parts[k];
        if (writes & USES_F) arrays.f(item, k) = held.f.parts[k];
      }
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(int item) const { (*this)(item, nullptr); }
};

}    // namespace fuse::views

#endif
