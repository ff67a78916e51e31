// The type `real` of the formulas on the CPU, and the shape of a tile in vectors.
// Highway includes this file once for each instruction set, hence the toggled guard.
#if defined(FUSE_CPU_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FUSE_CPU_LANES_INL_H
#undef FUSE_CPU_LANES_INL_H
#else
#define FUSE_CPU_LANES_INL_H
#endif

#include "cpu/clusters.h"

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#ifndef UNROLLED
// Arrays of vectors stay in registers only if every index is a constant.
#define UNROLLED(n, count) _Pragma("GCC unroll 16") for (int n = 0; n < (count); n++)
// For a lambda that works on vectors.
#define FUSE_INLINED HWY_ATTR __attribute__((always_inline))
#endif

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T> struct Lanes {
  using Tag = hn::CappedTag<T, TILE>;

  hn::Vec<Tag> v;

  static HWY_INLINE Lanes all(double value) { return {hn::Set(Tag(), static_cast<T>(value))}; }
  static constexpr bool IS_FLOAT = std::is_same_v<T, float>;

  HWY_INLINE Lanes operator-() const { return {hn::Neg(v)}; }
  HWY_INLINE Lanes operator+(Lanes b) const { return {hn::Add(v, b.v)}; }
  HWY_INLINE Lanes operator-(Lanes b) const { return {hn::Sub(v, b.v)}; }
  HWY_INLINE Lanes operator*(Lanes b) const { return {hn::Mul(v, b.v)}; }
  HWY_INLINE Lanes operator/(Lanes b) const { return {hn::Div(v, b.v)}; }
  HWY_INLINE hn::Mask<Tag> operator<(Lanes b) const { return hn::Lt(v, b.v); }
  HWY_INLINE hn::Mask<Tag> operator<=(Lanes b) const { return hn::Le(v, b.v); }
  HWY_INLINE hn::Mask<Tag> operator>(Lanes b) const { return hn::Gt(v, b.v); }
};

#define FUSE_LANES_FUNCTION(name, expression)             \
  template <class T> HWY_INLINE Lanes<T> name(Lanes<T> a) \
  {                                                       \
    [[maybe_unused]] const typename Lanes<T>::Tag d;      \
    return {expression};                                  \
  }
FUSE_LANES_FUNCTION(sqrt, hn::Sqrt(a.v))
FUSE_LANES_FUNCTION(fabs, hn::Abs(a.v))
FUSE_LANES_FUNCTION(rint, hn::Round(a.v))
FUSE_LANES_FUNCTION(floor, hn::Floor(a.v))
FUSE_LANES_FUNCTION(sinpi, hn::Sin(d, (a * Lanes<T>::all(M_PI)).v))
FUSE_LANES_FUNCTION(cospi, hn::Cos(d, (a * Lanes<T>::all(M_PI)).v))
FUSE_LANES_FUNCTION(exp, hn::Exp(d, a.v))
FUSE_LANES_FUNCTION(log, hn::Log(d, a.v))
FUSE_LANES_FUNCTION(acos, hn::Acos(d, a.v))
#undef FUSE_LANES_FUNCTION

template <class T> HWY_INLINE Lanes<T> rsqrt(Lanes<T> a)
{
  using Real = Lanes<T>;
  // Only here is the estimate good enough for one step of Newton's method to leave no bias.
  if constexpr (HWY_TARGET == HWY_AVX3 && Real::IS_FLOAT) {
    const Real guess{hn::ApproximateReciprocalSqrt(a.v)};
    return guess + (Real::all(0.5) * guess) * (Real::all(1.0) - (a * guess) * guess);
  } else {
    return Real::all(1.0) / sqrt(a);
  }
}

template <class T> HWY_INLINE Lanes<T> fmax(Lanes<T> a, Lanes<T> b)
{
  return {hn::Max(a.v, b.v)};
}

template <class T> HWY_INLINE Lanes<T> fmin(Lanes<T> a, Lanes<T> b)
{
  return {hn::Min(a.v, b.v)};
}

template <class Mask, class T> HWY_INLINE Lanes<T> choose(Mask mask, Lanes<T> yes, Lanes<T> no)
{
  return {hn::IfThenElse(mask, yes.v, no.v)};
}

// The fields that one load of 16 bytes brings, and the room that a record takes.
template <class T> constexpr int GROUP_SIZE = 16 / sizeof(T);
template <class T, int FIELDS>
constexpr int RECORD_SIZE = (FIELDS + GROUP_SIZE<T> - 1) / GROUP_SIZE<T> * GROUP_SIZE<T>;

// Each 16 bytes of the result are a group of fields of every GROUP_SIZE-th lane from `lane` on.
template <class Tag, class Record>
HWY_INLINE auto load_groups(Tag d, const Record &record_of, int lane, int first)
{
  constexpr int COUNT = static_cast<int>(hn::MaxLanes(Tag()));
  if constexpr (COUNT <= GROUP_SIZE<hn::TFromD<Tag>>) {
    return hn::LoadU(d, record_of(lane) + first);
  } else {
    const hn::Half<Tag> half;
    // Unqualified: the scalar target has none.
    return Combine(d, load_groups(half, record_of, lane + COUNT / 2, first),
                   load_groups(half, record_of, lane, first));
  }
}

// Loads each lane's record and transposes, which takes a fraction of the time of a gather for each
// field.
template <class T, int FIELDS, class Record>
HWY_INLINE void load_records(const Record &record_of, Lanes<T> *out)
{
  using D = Lanes<T>::Tag;
  const D d;
#if HWY_TARGET == HWY_SCALAR
  UNROLLED (f, FIELDS) out[f].v = load_groups(d, record_of, 0, f);
#else
  constexpr int GROUP = GROUP_SIZE<T>;
  UNROLLED (g, (RECORD_SIZE<T, FIELDS>) / GROUP) {
    hn::Vec<D> loaded[GROUP], fields[GROUP];
    UNROLLED (e, GROUP) loaded[e] = load_groups(d, record_of, e, g * GROUP);
    UNROLLED (e, GROUP / 2) {
      fields[2 * e] = hn::InterleaveLower(d, loaded[2 * e], loaded[2 * e + 1]);
      fields[2 * e + 1] = hn::InterleaveUpper(d, loaded[2 * e], loaded[2 * e + 1]);
    }
    if constexpr (GROUP == 4) {
      const hn::Repartition<double, D> pairs;
      UNROLLED (e, 2) {
        const auto a = hn::BitCast(pairs, fields[e]), b = hn::BitCast(pairs, fields[e + 2]);
        loaded[2 * e] = hn::BitCast(d, hn::InterleaveLower(pairs, a, b));
        loaded[2 * e + 1] = hn::BitCast(d, hn::InterleaveUpper(pairs, a, b));
      }
    }
    UNROLLED (e, GROUP)
      if (g * GROUP + e < FIELDS) out[g * GROUP + e].v = GROUP == 4 ? loaded[e] : fields[e];
  }
#endif
}

template <class T> using IntTag = hn::RebindToSigned<typename Lanes<T>::Tag>;

template <class T, int FIELDS>
HWY_INLINE void load_records_at(const T *records, hn::Vec<IntTag<T>> index, Lanes<T> *out)
{
  HWY_ALIGN Int<T> at[TILE];
  hn::Store(index, IntTag<T>(), at);
  // Reloading a lane is cheaper than the shuffles that the compiler would extract it with.
  asm("" : "+m"(at));
  load_records<T, FIELDS>(
      [&](int lane) {
        return records + std::size_t{static_cast<std::uint32_t>(at[lane])} * RECORD_SIZE<T, FIELDS>;
      },
      out);
}

// The records of a table, for any index in each lane.
template <class T, int FIELDS, bool UNIFORM> class Records {
  using D = Lanes<T>::Tag;
  const T *const records, *const few;
  Lanes<T> same[FIELDS];

 public:
  HWY_INLINE explicit Records(const RecordTable<T> &table) :
      records(table.records.data()),
      few(table.count <= static_cast<int>(hn::MaxLanes(D())) ? table.few.data() : nullptr)
  {
    UNROLLED (f, FIELDS) same[f] = Lanes<T>::all(records[f]);
  }

  HWY_INLINE void fetch(hn::Vec<IntTag<T>> index, Lanes<T> *out) const
  {
    if constexpr (UNIFORM) {
      UNROLLED (f, FIELDS) out[f] = same[f];
    } else if (few) {
      const auto at = hn::IndicesFromVec(D(), index);
      UNROLLED (f, FIELDS)
        out[f].v = hn::TableLookupLanes(hn::LoadU(D(), few + f * RecordTable<T>::FEW), at);
    } else {
      load_records_at<T, FIELDS>(records, index, out);
    }
  }
};

template <class real> struct Formulas {
#define FORMULA static HWY_INLINE
#define REAL(value) real::all(value)
#define IN_FLOAT real::IS_FLOAT
#define ANY(mask) (!hn::AllFalse(typename real::Tag(), mask))
#define CURVE_FORMULA template <class Curves> FORMULA
#define STAR_FORMULA template <class Star> FORMULA
#define SPOKE(star, n, field) (star)->spokes[(n) * SPOKE_FIELDS + (field)]
#define OF_PAIR(type, star, n) (star)->template of_pair<type>(n)
#define OF_TRIPLE(type, star, j, k) (star)->template of_triple<type>(j, k)
#include "formula/potentials.h"
#include "formula/vectors.h"

#include "formula/fluid_pairs.h"
#include "formula/fluid_particles.h"
#include "formula/stages.h"
#include "formula/stars.h"
#include "formula/terms.h"
#undef OF_TRIPLE
#undef OF_PAIR
#undef SPOKE
#undef STAR_FORMULA
#undef CURVE_FORMULA
#undef ANY
#undef IN_FLOAT
#undef REAL
#undef FORMULA
};

// Builds a formula's struct of reals from consecutive vectors.
template <class Struct, class Member, std::size_t... N>
HWY_INLINE Struct gather_members(const Member *members, std::index_sequence<N...>)
{
  return Struct{members[N]...};
}

template <class Struct, class Member> HWY_INLINE Struct as_struct(const Member *members)
{
  return gather_members<Struct>(members,
                                std::make_index_sequence<sizeof(Struct) / sizeof(Member)>());
}

// A bit for each lane.
template <class Tag> HWY_INLINE unsigned mask_bits(Tag d, hn::Mask<Tag> mask)
{
  std::uint8_t bytes[8];
  hn::StoreMaskBits(d, mask, bytes);
  hwy::UnsignedFromSize<(hn::MaxLanes(Tag()) + 7) / 8> bits;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

// For each set of W bits, a vector with all ones in those lanes.
template <class Word, int W>
alignas(64) constexpr auto LANE_MASKS = [] {
  std::array<Word, (W << W)> all{};
  for (int n = 0; n < W << W; n++) all[n] = -(n / W >> n % W & 1);
  return all;
}();

// The 16 lanes of a tile fill PARTS vectors, row after row. A cluster's four values fill SIDES
// vectors, repeated if a vector is longer; part p lines up with side p % SIDES.
template <class T> struct TileShape {
  using D = Lanes<T>::Tag;
  using V = hn::Vec<D>;
  static constexpr int W = static_cast<int>(hn::MaxLanes(D()));
  static constexpr int PARTS = TILE / W;
  static constexpr int SIDES = std::max(1, CLUSTER / W);

  template <class E> static HWY_INLINE auto columns(const E *four, int side)
  {
    const hn::Rebind<E, D> d;
    if constexpr (W <= CLUSTER) {
      return hn::Load(d, four + side * W);
    } else if constexpr (sizeof(E) == 4) {
      return hn::LoadDup128(d, four);
    } else {
      const auto half = hn::Load(hn::Half<decltype(d)>(), four);
      return Combine(d, half, half);    // unqualified: the scalar target has none
    }
  }

  // Each lane's row within the tile.
  static HWY_INLINE auto lane_rows(int part)
  {
    return hn::ShiftRight<2>(hn::Iota(hn::RebindToSigned<D>(), part * W));
  }

  // Each lane takes one of the four lanes of its own row.
  template <class Tag, class Index>
  static HWY_INLINE auto pick_in_rows(Tag d, hn::Vec<Tag> from, Index which)
  {
#if HWY_TARGET == HWY_AVX2
    // Highway has only the permutation across all lanes, which takes twice as long.
    if constexpr (W > CLUSTER)
      return hn::BitCast(d, V{_mm256_permutevar_ps(hn::BitCast(D(), from).raw, which.raw)});
#endif
    return hn::TableLookupLanes(
        from, hn::IndicesFromVec(d, hn::Or(hn::ShiftLeft<2>(lane_rows(0)), which)));
  }

  template <class E> static HWY_INLINE auto rows(const E *four, int part)
  {
    const hn::Rebind<E, D> d;
    if constexpr (W <= CLUSTER)
      return hn::Set(d, four[part * W / CLUSTER]);
    else
      return pick_in_rows(d, columns(four, 0), lane_rows(part));
  }

  // A part of several rows is quicker with constant indexes. The others are too many to unroll.
  template <class Visit> static HWY_INLINE void for_each_part(const Visit &visit)
  {
    if constexpr (W > CLUSTER) {
      UNROLLED (p, PARTS) visit(p);
    } else {
      _Pragma("GCC unroll 1") for (int p = 0; p < PARTS; p++) visit(p);
    }
  }

  static constexpr unsigned bits_of_part(unsigned tile_mask, int part)
  {
    return tile_mask >> (part * W) & ((1U << W) - 1);
  }

  static HWY_INLINE auto mask_of(unsigned tile_mask, int part)
  {
#if HWY_TARGET == HWY_AVX3
    const std::uint64_t bits = tile_mask >> (part * W);
    std::uint8_t bytes[sizeof bits];
    std::memcpy(bytes, &bits, sizeof bits);
    return hn::LoadMaskBits(D(), bytes);
#else
    // With no mask registers, a load costs less than spreading the bits over the lanes.
    const std::size_t bits = bits_of_part(tile_mask, part);
    return hn::MaskFromVec(
        hn::BitCast(D(), hn::Load(hn::RebindToSigned<D>(), &LANE_MASKS<Int<T>, W>[bits * W])));
#endif
  }

  static HWY_INLINE unsigned bits_of(hn::Mask<D> mask, int part)
  {
    return mask_bits(D(), mask) << (part * W);
  }
};

// The rows of one part of a tile: cluster i, moved to meet one image of its neighbors.
template <class T> class PartPositions {
  using S = TileShape<T>;
  using C = hn::Rebind<Coord<T>, typename S::D>;
  hn::Vec<C> x[3];

 public:
  PartPositions() = default;
  HWY_INLINE PartPositions(const ClusterPos<T> &i, const Coord<T> *shift, int part)
  {
    UNROLLED (k, 3) x[k] = hn::Sub(S::rows(i.x[k], part), hn::Set(C(), shift[k]));
  }

  // Sets delta to x_i - x_j, and returns its square.
  HWY_INLINE S::V separation(const ClusterPos<T> &j, int part, S::V *delta) const
  {
    UNROLLED (k, 3) {
      const auto difference = hn::Sub(x[k], S::columns(j.x[k], part % S::SIDES));
      if constexpr (std::is_same_v<T, float>)
        delta[k] = hn::ConvertTo(typename S::D(), difference);
      else
        delta[k] = difference;
    }
    return hn::MulAdd(delta[2], delta[2],
                      hn::MulAdd(delta[1], delta[1], hn::Mul(delta[0], delta[0])));
  }
};

// The same for all parts.
template <class T> class RowPositions {
  using S = TileShape<T>;
  PartPositions<T> parts[S::PARTS];

 public:
  RowPositions() = default;
  HWY_INLINE RowPositions(const ClusterPos<T> &i, const Coord<T> *shift) { place(i, shift); }
  HWY_INLINE void place(const ClusterPos<T> &i, const Coord<T> *shift)
  {
    UNROLLED (p, S::PARTS) parts[p] = {i, shift, p};
  }
  HWY_INLINE S::V separation(const ClusterPos<T> &j, int part, S::V *delta) const
  {
    return parts[part].separation(j, part, delta);
  }
};

// How a tile finds the table entries of its 16 pairs of types.
enum class Lookup {
  Uniform,    // all are the same
  Few,        // up to four types: one permutation a field
  Many        // a load for each pair
};

template <class T> Lookup lookup_for(const TypeTable<T> &table)
{
  if (table.uniform) return Lookup::Uniform;
  return table.ntypes <= CLUSTER && TileShape<T>::W >= CLUSTER ? Lookup::Few : Lookup::Many;
}

template <class T, int FIELDS, Lookup MODE> class TypeLookup {
  using S = TileShape<T>;
  using D = S::D;
  static constexpr int ENTRY = RECORD_SIZE<T, FIELDS>;

  const TypeTable<T> &table;

  Lanes<T> same[FIELDS];
  // For the four atoms of cluster i: the entries for four types of j, or where all entries start.
  HWY_ALIGN T entries[FIELDS][TILE];
  const T *row_start[CLUSTER];

 public:
  HWY_INLINE explicit TypeLookup(const TypeTable<T> &table) : table(table)
  {
    UNROLLED (f, FIELDS) same[f] = Lanes<T>::all(table.at(0, f, 0));
  }

  HWY_INLINE void start_cluster(const ClusterPos<T> &i)
  {
    for (int row = 0; row < CLUSTER && MODE != Lookup::Uniform; row++) {
      const std::size_t type = i.type[row];
      row_start[row] = table.records.data() + type * table.ntypes * ENTRY;
      for (int f = 0; f < FIELDS && MODE == Lookup::Few; f++)
        std::memcpy(&entries[f][row * CLUSTER], &table.values[(type * FIELDS + f) * CLUSTER],
                    CLUSTER * sizeof(T));
    }
  }

  HWY_INLINE void fetch(const ClusterPos<T> &j, int part, Lanes<T> *out) const
  {
    if constexpr (MODE == Lookup::Uniform) {
      UNROLLED (f, FIELDS) out[f] = same[f];
    } else if constexpr (MODE == Lookup::Few && S::W >= CLUSTER) {
      UNROLLED (f, FIELDS)
        out[f].v =
            S::pick_in_rows(D(), hn::Load(D(), &entries[f][part * S::W]), S::columns(j.type, 0));
    } else {
      load_records<T, FIELDS>(
          [&](int lane) {
            const int pair = part * S::W + lane;
            return row_start[pair / CLUSTER] +
                std::size_t{static_cast<std::make_unsigned_t<Int<T>>>(j.type[pair % CLUSTER])} *
                ENTRY;
          },
          out);
    }
  }
};

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
