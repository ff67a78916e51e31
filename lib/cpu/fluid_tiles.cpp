// The pairs of a fluid on the CPU.

#include "cpu/loops.h"
#include "plan/rows_for.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fluid_tiles.cpp"
#include <hwy/foreach_target.h>

#include "cpu/packing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

#define SHARED static HWY_INLINE
#include "formula/noise.h"
#undef SHARED

// Leaves a Gaussian number for each pair of a batch in `fpair`. That costs several times as much
// as the rest of a pair, so the pairs are packed for it.
template <class T>
HWY_NOINLINE void draw_noise(const ForceInput<T> &in, int i, std::size_t width, TileBatch<T> &batch)
{
  using S = TileShape<T>;
  const typename S::D d;
  HWY_ALIGN Int<T> own[PACKED_ROOM<T>], theirs[PACKED_ROOM<T>];
  HWY_ALIGN T first[PACKED_ROOM<T>], second[PACKED_ROOM<T>];
  const T *const ids = in.inputs + INPUT_ID * CLUSTER;
  const Tile *const tiles = batch.tiles;
  typename S::V own_ids[S::PARTS];
  UNROLLED (p, S::PARTS) own_ids[p] = S::rows(ids + i * width * CLUSTER, p);

  const std::size_t count = for_each_live_part(
      batch, [&](std::size_t t, int p, unsigned bits, std::size_t at) FUSE_INLINED {
        compress<T>(own_ids[p], bits, own + at);
        compress<T>(S::columns(ids + tiles[t].j * width * CLUSTER, p % S::SIDES), bits,
                    theirs + at);
      });

  // A plain loop, which the compiler turns into vectors. Its last is filled with what compress() left.
  const unsigned key[2] = {in.fluid->key[0], in.fluid->key[1]};
  for (std::size_t n = 0; n < (count + S::W - 1) / S::W * S::W; n++) {
    int two[2];
    pair_noise(key, static_cast<unsigned>(own[n]), static_cast<unsigned>(theirs[n]), two);
    first[n] = static_cast<T>(two[0]);
    second[n] = static_cast<T>(two[1]);
  }
  for (std::size_t at = 0; at < count; at += S::W)
    hn::Store(Formulas<Lanes<T>>::gaussian({hn::Load(d, first + at)}, {hn::Load(d, second + at)}).v,
              d, first + at);

  for_each_live_part(batch, [&](std::size_t t, int p, unsigned bits, std::size_t at) FUSE_INLINED {
    hn::Store(expand(first + at, bits), d, batch.fpair[t] + p * S::W);
  });
}

// Takes the tiles in which no particle reaches another out of a batch. In a dense region they are most.
template <class T>
HWY_NOINLINE void trim_to_reaches(const ForceInput<T> &in, int i, std::size_t width,
                                  TileBatch<T> &batch)
{
  using S = TileShape<T>;
  const typename S::D d;
  const T *const per_reach = in.inputs + (width - 1) * CLUSTER;
  const auto limit = hn::Set(d, static_cast<T>(1.0 / (in.fluid->to_length * in.fluid->to_length)));
  S::for_each_part([&](int p) FUSE_INLINED {
    const auto own = S::rows(per_reach + i * width * CLUSTER, p);
    std::uint64_t kept = 0;
    for_each_bit(batch.live[p], [&](std::size_t t) FUSE_INLINED {
      const auto per =
          hn::Min(own, S::columns(per_reach + batch.tiles[t].j * width * CLUSTER, p % S::SIDES));
      const auto distance_sq = hn::Load(d, batch.distance_sq[t] + p * S::W);
      const unsigned near = S::bits_of(hn::Lt(hn::Mul(distance_sq, hn::Mul(per, per)), limit), p);
      kept |= std::uint64_t{(near & batch.mask[t]) != 0} << t;
    });
    batch.live[p] = kept;
  });
}

template <class T, class Coeff, auto FORMULA, int INPUTS, int SUMS, unsigned TRAITS>
struct Pairing {
  static constexpr bool is(unsigned trait) { return (TRAITS & trait) != 0; }

  template <Tally TALLY, bool UNIFORM> class Tiles : Batches<T> {
    using Batches<T>::in, Batches<T>::pos, Batches<T>::batch;
    using S = TileShape<T>;
    using D = S::D;
    using Real = Lanes<T>;
    using All = Formulas<Real>;
    static constexpr int ANSWERS = is(FLUID_PUSHING) ? rows_for(TALLY) : 0;
    static constexpr int MEMBERS = 1 + sizeof(Coeff) / sizeof(Real);

   public:
    using Sums = RowSums<T, ANSWERS + SUMS>;
    static constexpr bool KEEPS_ENERGY = false;

    HWY_INLINE Tiles(const ForceInput<T> &in, const BlockList &list, T *wide) :
        Batches<T>(in, list), wide(wide), inputs(in.inputs), table(*in.tiles.table),
        to_length(Real::all(in.fluid->to_length)), shears(in.fluid->shears)
    {
      UNROLLED (n, 4) heat[n] = static_cast<T>(in.fluid->heat * in.fluid->noise_weights[n]);
      UNROLLED (n, 6) gradient[n] = Real::all(in.fluid->flow[n] * in.fluid->length_unit);
    }

    HWY_INLINE void add(int i, const Run *run, const Run *end, std::uint32_t start, Sums &sums)
    {
      Cluster own;
      own.reacts = !run->ghost;
      _Pragma("GCC unroll 2") for (int p = 0; p < S::PARTS; p++) UNROLLED (n, INPUTS)
          own.inputs[p][n]
              .v = S::rows(inputs + (std::size_t{INPUTS} * i + n) * CLUSTER, p);
      UNROLLED (a, CLUSTER) own.starts[a] = pos[i].type[a] * in.tiles.table->ntypes;

      if constexpr (IS_CHEAP) {
        const Tile *const listed = this->tiles;
        for (; run < end; start = run++->end) {
          const RowPositions<T> here(pos[i], in.tiles.shift[run->image]);
          S::for_each_part([&](int p) FUSE_INLINED {
            const auto [first, last] = range_of_part<T>(*run, start, p);
            for (std::size_t t = first; t < last; t++)
              add_part(own, here, listed[t].j, listed[t].mask, t, p, sums);
          });
        }
      } else {
        while (this->fill(i, run, end, start)) {
          if constexpr (is(FLUID_REACHING)) trim_to_reaches(in, i, INPUTS, batch);
          if constexpr (is(FLUID_NOISY)) draw_noise(in, i, INPUTS, batch);
          const Tile *const listed = batch.tiles;
          S::for_each_part([&](int p) FUSE_INLINED {
            for_each_bit(batch.live[p], [&](std::size_t t) FUSE_INLINED {
              add_part(own, this->moved[batch.image[t]], listed[t].j, batch.mask[t], t, p, sums);
            });
          });
        }
      }
    }

   private:
    static constexpr bool IS_CHEAP = is_cheap_fluid(INPUTS);

    struct Cluster {
      Real inputs[S::PARTS][INPUTS];
      HWY_ALIGN Int<T> starts[CLUSTER];    // of its atoms' records
      bool reacts;
    };

    // Unless the formula is cheap, `t` is the tile's place in the batch.
    HWY_INLINE void add_part(const Cluster &own, const RowPositions<T> &here, std::size_t j,
                             unsigned mask, std::size_t t, int p, Sums &sums) const
    {
      // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): p is below PARTS
      const Real *const mine = own.inputs[p];
      Real theirs[INPUTS], members[MEMBERS];
      UNROLLED (n, INPUTS)
        theirs[n].v = S::columns(inputs + (INPUTS * j + n) * CLUSTER, p % S::SIDES);
      table.fetch(hn::Add(S::rows(own.starts, p), S::columns(pos[j].type, p % S::SIDES)), members);

      typename S::V apart[3];
      Real distance_sq{here.separation(pos[j], p, apart)};
      if constexpr (!IS_CHEAP) distance_sq.v = hn::Load(D(), batch.distance_sq[t] + p * S::W);
      auto active = S::mask_of(mask, p);
      if (IS_CHEAP || !UNIFORM) active = hn::And(active, distance_sq < members[0]);

      typename All::Meeting m{};
      UNROLLED (k, 3) m.delta[k] = Real::IS_FLOAT ? Real{apart[k]} * to_length : Real{apart[k]};
      m.rsq = Real::IS_FLOAT ? distance_sq * (to_length * to_length) : distance_sq;
      if constexpr (is(FLUID_MOVING)) {
        UNROLLED (k, 3) m.dv[k] = mine[k] - theirs[k];
        if (HWY_UNLIKELY(shears)) All::add_flow(gradient, m.delta, m.dv);
      }
      if constexpr (is(FLUID_NOISY)) {
        m.weight = Real::all(in.weights[VDW][batch.level[t]]);
        m.noise = Real::all(heat[batch.level[t]]) * Real{hn::Load(D(), batch.fpair[t] + p * S::W)};
      }
      typename All::FluidTerm term{};
      FORMULA(m, mine, theirs, as_struct<Coeff>(members + 1), &term);

      const auto kept = [&](Real value)
                            FUSE_INLINED { return Real{hn::IfThenElseZero(active, value.v)}; };
      T *const back = wide + j * (Sums::ROWS * WIDE<T>) +p % S::SIDES * S::W;
      const auto add = [&](int row, Real at_i, Real at_j) FUSE_INLINED {
        sums.own[p][row] = hn::Add(sums.own[p][row], at_i.v);
        T *const to = back + row * WIDE<T>;
        if (own.reacts) hn::Store(hn::Add(hn::Load(D(), to), at_j.v), D(), to);
      };
      UNROLLED (n, SUMS) add(ANSWERS + n, kept(term.at_i[n]), kept(term.at_j[n]));
      if constexpr (is(FLUID_PUSHING)) {
        Real central[3], side[3];
        UNROLLED (k, 3) {
          central[k] = kept(term.fpair) * m.delta[k];
          side[k] = kept(term.side[k]);
          const Real force = !is(FLUID_SIDEWAYS) ? central[k]
              : is(FLUID_CENTRAL)                ? central[k] + side[k]
                                                 : side[k];
          add(ROW_F + k, force, -force);
        }
        UNROLLED (n, TALLY == Tally::None ? 0 : Sums::TERMS) {
          const auto tally = [&](double side_weight) FUSE_INLINED {
            const int a = FUSE_VIRIAL_A(n ? n - 1 : 0), b = FUSE_VIRIAL_B(n ? n - 1 : 0);
            if (!n) return kept(term.energy);
            return m.delta[a] *
                (is(FLUID_SIDEWAYS) ? central[b] + Real::all(side_weight) * side[b] : central[b]);
          };
          sums.terms[n] = hn::Add(sums.terms[n], tally(in.fluid->side_virial).v);
          const Real of_atom = tally(in.fluid->side_atom_virial);
          if constexpr (TALLY == Tally::PerAtom) add(FORCE_ROWS + n, of_atom, of_atom);
        }
      }
    }

    T *const wide;
    const T *const inputs;
    const Records<T, MEMBERS, UNIFORM> table;
    const Real to_length;
    const bool shears;
    T heat[4];
    Real gradient[6];
  };

  template <Tally TALLY, bool UNIFORM>
  static void add_block(const ForceInput<T> &in, const BlockList &list, const Lookahead &ahead,
                        int first, int last, void *wide, double *totals)
  {
    Tiles<TALLY, UNIFORM> tiles(in, list, static_cast<T *>(wide));
    walk_block<T, totals_for(TALLY), typename decltype(tiles)::Sums>(
        in, list, ahead, first, last, static_cast<T *>(wide), totals, tiles);
  }

  // Steps with tallies are few, and one variant of each keeps the library small.
  static BlockLoop<T> choose(bool uniform, Tally tally)
  {
    if constexpr (is(FLUID_PUSHING)) {
      if (tally == Tally::PerAtom) return add_block<Tally::PerAtom, false>;
      if (tally != Tally::None) return add_block<Tally::Global, false>;
    }
    return uniform ? add_block<Tally::None, true> : add_block<Tally::None, false>;
  }
};

template <class T> BlockLoop<T> choose(FluidLoop loop, bool uniform, Tally tally)
{
  using All = Formulas<Lanes<T>>;
#define FUSE_CHOOSER(name, formula, inputs, sums, traits, ...) \
  Pairing<T, typename All::formula##_coeff, All::formula, inputs, sums, traits>::choose,
  static constexpr BlockLoop<T> (*CHOOSERS[])(bool, Tally) = {FUSE_FLUID_LOOPS(FUSE_CHOOSER)};
#undef FUSE_CHOOSER
  return CHOOSERS[static_cast<int>(loop)](uniform, tally);
}

}    // namespace

BlockLoop<float> fluid_float(FluidLoop loop, bool uniform, Tally tally)
{
  return choose<float>(loop, uniform, tally);
}

BlockLoop<double> fluid_double(FluidLoop loop, bool uniform, Tally tally)
{
  return choose<double>(loop, uniform, tally);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(fluid_float);
HWY_EXPORT(fluid_double);

template <> BlockLoop<float> fluid_loop(FluidLoop loop, const TypeTable<float> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(fluid_float)(loop, table.uniform, tally);
}

template <>
BlockLoop<double> fluid_loop(FluidLoop loop, const TypeTable<double> &table, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(fluid_double)(loop, table.uniform, tally);
}

}    // namespace fuse::cpu
#endif
