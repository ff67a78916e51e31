// The loop of three-body formulas on the CPU. Each lane has a central atom of its own.

#include "cpu/loops.h"

#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/star_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

// See formula/stars.h.
template <class T, class Formula, bool UNIFORM, bool SHARES_OUT> struct Star {
  using Real = Lanes<T>;
  using Ints = hn::Vec<IntTag<T>>;
  template <class Coeff> static constexpr int SIZE = sizeof(Coeff) / sizeof(Real);
  static constexpr bool shares_out = SHARES_OUT;

  Records<T, SIZE<typename Formula::Pair>, UNIFORM> pairs;
  Records<T, SIZE<typename Formula::Triple>, UNIFORM> triples;
  Ints elements, row;    // the second is the center's element times the first
  Real energy;
  Real *HWY_RESTRICT spokes;
  int count;

  HWY_INLINE Ints element(int n) const
  {
    return hn::BitCast(IntTag<T>(), spokes[n * SPOKE_FIELDS + SPOKE_ELEMENT].v);
  }
  // The products are small, and not every instruction set multiplies 64-bit integers.
  HWY_INLINE Ints start_of(Ints index) const
  {
    const hn::Repartition<std::conditional_t<HWY_TARGET == HWY_SCALAR, Int<T>, std::int32_t>,
                          IntTag<T>>
        words;
    return hn::BitCast(IntTag<T>(),
                       hn::Mul(hn::BitCast(words, index), hn::BitCast(words, elements)));
  }
  template <class Coeff> HWY_INLINE Coeff of_pair(int n) const
  {
    Real members[SIZE<Coeff>];
    pairs.fetch(hn::Add(row, element(n)), members);
    return as_struct<Coeff>(members);
  }
  template <class Coeff> HWY_INLINE Coeff of_triple(int j, int k) const
  {
    Real members[SIZE<Coeff>];
    triples.fetch(hn::Add(start_of(hn::Add(row, element(j))), element(k)), members);
    return as_struct<Coeff>(members);
  }
};

template <class T> struct Points {
  using D = Lanes<T>::Tag;
  hn::Vec<hn::Rebind<Coord<T>, D>> x[3];
  hn::Vec<IntTag<T>> element;

  template <class Point> static HWY_INLINE Points load(const Point &point_of)
  {
    Lanes<T> bits[4];
    load_records<T, 4>([&](int lane) { return reinterpret_cast<const T *>(point_of(lane)); }, bits);
    Points points;
    UNROLLED (k, 3) points.x[k] = hn::BitCast(hn::Rebind<Coord<T>, D>(), bits[k].v);
    points.element = hn::BitCast(IntTag<T>(), bits[3].v);
    return points;
  }
};

template <class T> HWY_INLINE auto load_words(const void *words)
{
  const auto narrow =
      hn::LoadU(hn::Rebind<std::int32_t, IntTag<T>>(), static_cast<const std::int32_t *>(words));
  if constexpr (std::is_same_v<T, float>)
    return narrow;
  else
    return hn::PromoteTo(IntTag<T>(), narrow);
}

// Sets delta to the way from the centers to a row of neighbors, and returns their elements.
template <class T, class Entry>
HWY_INLINE auto reach_out(const StarInput<T> &in, const Points<T> &centers, const Entry *entries,
                          hn::Vec<IntTag<T>> as_vector, Lanes<T> *delta)
{
  const IntTag<T> di;
  const StarPoint<T> *const all = in.points;
  Points<T> others = Points<T>::load(
      [&](int lane) { return all + static_cast<std::uint32_t>(entries[lane]) / STAR_IMAGES; });
  if (!hn::AllTrue(di, hn::Eq(hn::And(as_vector, hn::Set(di, STAR_IMAGES - 1)), hn::Zero(di)))) {
    const Points<T> shifts = Points<T>::load([&](int lane) {
      return in.shifts + static_cast<std::uint32_t>(entries[lane]) % STAR_IMAGES;
    });
    UNROLLED (k, 3) others.x[k] = hn::Add(others.x[k], shifts.x[k]);
  }
  UNROLLED (k, 3) {
    const auto difference = hn::Sub(others.x[k], centers.x[k]);
    if constexpr (std::is_same_v<T, float>)
      delta[k].v = hn::ConvertTo(typename Lanes<T>::Tag(), difference);
    else
      delta[k].v = difference;
  }
  return others.element;
}

// Adds the answers of each lane in `bits` to the sums of its slot.
template <class T, int WIDTH, class Slot>
HWY_INLINE void scatter(const Lanes<T> *answers, unsigned bits, const Slot &slot_of, T *sums)
{
  const typename Lanes<T>::Tag d;
  const hn::CappedTag<T, 4> four;
  constexpr int ROWS = WIDTH > 4 ? ANSWER_ROWS : FORCE_ROWS;
  const auto row = [&](int r) HWY_ATTR { return r < ROWS ? answers[r].v : hn::Zero(d); };
  UNROLLED (q, WIDTH / 4) {
    HWY_ALIGN T by_lane[4 * TILE];
    hn::StoreInterleaved4(row(4 * q), row(4 * q + 1), row(4 * q + 2), row(4 * q + 3), d, by_lane);
    for (unsigned left = bits; left; left &= left - 1) {
      const std::size_t lane = hwy::Num0BitsBelowLS1Bit_Nonzero32(left);
      T *const to = sums + slot_of(lane) * WIDTH + 4 * q;
      for (std::size_t n = 0; n < 4; n += hn::Lanes(four))
        hn::Store(hn::Add(hn::Load(four, to + n), hn::Load(four, by_lane + 4 * lane + n)), four,
                  to + n);
    }
  }
}

template <class T, class Formula, bool UNIFORM, Tally TALLY>
void add_stars(const StarInput<T> &in, int first, int last, void *scratch, T *sums, double *totals)
{
  using S = TileShape<T>;
  using Real = Lanes<T>;
  using Shape = Formulas<Real>;
  const typename S::D d;
  const IntTag<T> di;
  const std::size_t room = in.room;
  // The near neighbors, in rows as the listed ones are.
  Int<T> *const near = static_cast<Int<T> *>(scratch);
  Star<T, Formula, UNIFORM, TALLY == Tally::PerAtom> star{
      decltype(star.pairs)(in.tables->pairs),
      decltype(star.triples)(in.tables->triples),
      hn::Set(di, in.elements),
      hn::Zero(di),
      Real::all(0.0),
      static_cast<Real *>(scratch) + room + 1,
      0};
  const Records<T, 1, UNIFORM> reaches(in.tables->reach_sq);
  const Real to_length = Real::all(in.scales.quantum / in.scales.length);
  const Real far = Real::all(2.0 * in.reach / in.scales.length);

  for (std::size_t slot = std::size_t{STAR_GROUP} * first; slot < std::size_t{STAR_GROUP} * last;
       slot += S::W) {
    const auto listed = load_words<T>(in.counts + slot);
    const int rows = *std::max_element(in.counts + slot, in.counts + slot + S::W);
    const Points<T> centers = Points<T>::load([&](int lane) { return in.points + slot + lane; });
    star.row = star.start_of(centers.element);

    const std::uint32_t *entries =
        in.neighbors + slot / STAR_GROUP * room * STAR_GROUP + slot % STAR_GROUP;
    auto found = hn::Zero(di);
    int most = 0;
    hn::Store(hn::Zero(di), di, near);
    for (int n = 0; n < rows; n++, entries += STAR_GROUP) {
      const auto entry = load_words<T>(entries);
      Real delta[3], reach_sq;
      reaches.fetch(hn::Add(star.row, reach_out(in, centers, entries, entry, delta)), &reach_sq);
      const auto is_near = hn::And(hn::RebindMask(di, Shape::dot3(delta, delta) < reach_sq),
                                   hn::Gt(listed, hn::Set(di, n)));
      // Each lane's next free place is in one of these rows.
      for (int s = 0; s <= most; s++) {
        const auto here = hn::And(is_near, hn::Eq(found, hn::Set(di, s)));
        hn::Store(hn::IfThenElse(here, entry, hn::Load(di, near + s * S::W)), di, near + s * S::W);
      }
      found = hn::Sub(found, hn::VecFromMask(di, is_near));
      if (!hn::AllFalse(di, hn::Gt(found, hn::Set(di, most))))
        hn::Store(hn::Zero(di), di, near + ++most * S::W);
    }

    star.count = most;
    star.energy = Real::all(0.0);
    for (int s = 0; s < most; s++) {
      Real delta[3];
      const auto element =
          reach_out(in, centers, near + s * S::W, hn::Load(di, near + s * S::W), delta);
      const auto exists = hn::RebindMask(d, hn::Gt(found, hn::Set(di, s)));
      UNROLLED (k, 3) delta[k] = choose(exists, delta[k] * to_length, far);
      star.spokes[s * SPOKE_FIELDS + SPOKE_ELEMENT].v = hn::BitCast(d, element);
      Shape::start_spoke(&star, s, delta);
    }
    Formula::apply(&star);

    constexpr int WIDTH = star_sums(TALLY);
    for (int s = 0; s < most; s++)
      scatter<T, WIDTH>(
          star.spokes + s * SPOKE_FIELDS + SPOKE_ANSWERS,
          S::bits_of(hn::RebindMask(d, hn::Gt(found, hn::Set(di, s))), 0),
          [&](std::size_t lane) {
            return std::size_t{static_cast<std::uint32_t>(near[s * S::W + lane]) / STAR_IMAGES};
          },
          sums);
    Real center[ANSWER_ROWS], whole[ANSWER_ROWS];
    Shape::close_star(&star, center, whole);
    scatter<T, WIDTH>(
        center, S::bits_of(hn::RebindMask(d, hn::Gt(found, hn::Zero(di))), 0),
        [&](std::size_t lane) { return slot + lane; }, sums);
    if constexpr (TALLY != Tally::None)
      UNROLLED (n, ANSWER_ROWS - ROW_ENERGY)
        totals[SUM_ENERGY + n] +=
            in.scales.energy * hn::GetLane(hn::SumOfLanes(d, whole[ROW_ENERGY + n].v));
  }
}

#define FUSE_STAR_TYPE(name)                                       \
  template <class T> struct name##_star {                          \
    using Pair = typename Formulas<Lanes<T>>::name##_pair;         \
    using Triple = typename Formulas<Lanes<T>>::name##_triple;     \
    template <class Star> static HWY_INLINE void apply(Star *star) \
    {                                                              \
      Formulas<Lanes<T>>::name(star);                              \
    }                                                              \
  };
FUSE_STAR_FORMULAS(FUSE_STAR_TYPE)
#undef FUSE_STAR_TYPE

// Global sums cost little, so the plain steps share their variant.
template <class T, class Formula> StarLoop<T> choose_variant(bool uniform, Tally tally)
{
  if (tally == Tally::PerAtom) return add_stars<T, Formula, false, Tally::PerAtom>;
  return uniform ? add_stars<T, Formula, true, Tally::Global>
                 : add_stars<T, Formula, false, Tally::Global>;
}

template <class T> StarLoop<T> choose(const std::string &formula, bool uniform, Tally tally)
{
#define FUSE_TRY_FORMULA(name) \
  if (formula == #name) return choose_variant<T, name##_star<T>>(uniform, tally);
  FUSE_STAR_FORMULAS(FUSE_TRY_FORMULA)
#undef FUSE_TRY_FORMULA
  throw std::runtime_error("unknown formula " + formula);
}

}    // namespace

StarLoop<float> stars_float(const std::string &formula, bool uniform, Tally tally)
{
  return choose<float>(formula, uniform, tally);
}
StarLoop<double> stars_double(const std::string &formula, bool uniform, Tally tally)
{
  return choose<double>(formula, uniform, tally);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(stars_float);
HWY_EXPORT(stars_double);

template <> StarLoop<float> star_loop(const std::string &formula, bool uniform, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(stars_float)(formula, uniform, tally);
}
template <> StarLoop<double> star_loop(const std::string &formula, bool uniform, Tally tally)
{
  return HWY_DYNAMIC_DISPATCH(stars_double)(formula, uniform, tally);
}

}    // namespace fuse::cpu
#endif
