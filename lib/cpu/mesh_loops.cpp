// Between charges and a brick of the mesh. A vector runs along x, over a row of an atom's stencil.

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/mesh_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

// The weights of a stencil's points on one axis, each REPEAT times, in up to MOST lanes a vector.
template <class T, int ORDER, int REPEAT, int MOST> class Weights {
 public:
  using D = hn::CappedTag<T, MOST>;
  static constexpr int W = static_cast<int>(hn::MaxLanes(D()));
  static constexpr int VECTORS = (ORDER * REPEAT + W - 1) / W, ROOM = VECTORS * W;

  HWY_INLINE explicit Weights(const MeshSpline &spline)
  {
    for (int p = 0; p < ORDER; p++)
      for (int n = 0; n < ROOM; n++)
        terms[p][n] = n < ORDER * REPEAT ? static_cast<T>(spline.terms[p][n / REPEAT]) : 0;
  }
  HWY_INLINE hn::Vec<D> at(T place, int vector) const
  {
    auto sum = hn::Load(D(), terms[ORDER - 1] + vector * W);
    UNROLLED (p, ORDER - 1)
      sum = hn::MulAdd(sum, hn::Set(D(), place), hn::Load(D(), terms[ORDER - 2 - p] + vector * W));
    return sum;
  }
  HWY_INLINE void store(T place, T *out) const
  {
    for (int v = 0; v < VECTORS; v++) hn::Store(at(place, v), D(), out + v * W);
  }

 private:
  HWY_ALIGN T terms[ORDER][ROOM];
};

template <class T, int ORDER> using Row = Weights<T, ORDER, 1, (ORDER > 4 ? 8 : 4)>;

template <class T, int ORDER> void spread(const MeshInput<T> &in, int first, int last, T *brick)
{
  using R = Row<T, ORDER>;
  const typename R::D d;
  const R weights(*in.spline);
  const std::int64_t row = in.row, plane = in.plane;
  // Neighbors have overlapping stencils, and a load stalls on a recent store that it only partly
  // covers. So the atoms are taken from a few distant places in turn.
  constexpr int PLACES = 4;
  const int each = (in.count + PLACES - 1) / PLACES;
  for (int n = 0; n < each * PLACES; n++) {
    const int number = n % PLACES * each + n / PLACES;
    if (number >= in.count) continue;
    const MeshCharge<T> atom = in.charges[number];
    const int from = std::max(first - atom.plane, 0), to = std::min(last - atom.plane, ORDER);
    if (from >= to) continue;

    HWY_ALIGN T wy[R::ROOM], wz[R::ROOM];
    weights.store(atom.place[1], wy);
    weights.store(atom.place[2], wz);
    for (int v = 0; v < R::VECTORS; v++) {
      const auto along = hn::Mul(weights.at(atom.place[0], v), hn::Set(d, atom.charge));
      hn::Vec<typename R::D> sheet[ORDER];
      UNROLLED (y, ORDER) sheet[y] = hn::Mul(along, hn::Set(d, wy[y]));
      for (int z = from; z < to; z++) {
        T *at = brick + atom.offset + z * plane + v * R::W;
        const auto height = hn::Set(d, wz[z]);
        UNROLLED (y, ORDER)
          hn::StoreU(hn::MulAdd(sheet[y], height, hn::LoadU(d, at + y * row)), d, at + y * row);
      }
    }
  }
}

template <class T, int ORDER>
void gather(const MeshInput<T> &in, const T *brick, int count, const double *factors,
            double *const *rows)
{
  using R = Row<T, ORDER>;
  using Triples = Weights<T, ORDER, 3, MESH_OVERREACH>;
  const typename Triples::D d;
  const R weights(*in.spline);
  const Triples along(*in.spline);
  const std::int64_t row = 3 * in.row, plane = 3 * in.plane;
  // Each phase is done for a few atoms, so that none waits for the stores of the one before.
  constexpr int GROUP = 16;
  for (int done = 0; done < in.count; done += GROUP) {
    const MeshCharge<T> *atoms = in.charges + done;
    const int size = std::min(GROUP, in.count - done);
    HWY_ALIGN T wy[GROUP][R::ROOM], wz[GROUP][R::ROOM], sums[GROUP][Triples::ROOM];
    for (int n = 0; n < size; n++) {
      weights.store(atoms[n].place[1], wy[n]);
      weights.store(atoms[n].place[2], wz[n]);
    }
    for (int n = 0; n < size; n++)
      for (int v = 0; v < Triples::VECTORS; v++) {
        hn::Vec<typename Triples::D> lines[ORDER];
        UNROLLED (y, ORDER) lines[y] = hn::Zero(d);
        const T *at = brick + 3 * atoms[n].offset + v * Triples::W;
        for (int z = 0; z < ORDER; z++, at += plane)
          UNROLLED (y, ORDER)
            lines[y] = hn::MulAdd(hn::LoadU(d, at + y * row), hn::Set(d, wz[n][z]), lines[y]);
        auto sum = hn::Zero(d);
        UNROLLED (y, ORDER) sum = hn::MulAdd(lines[y], hn::Set(d, wy[n][y]), sum);
        hn::Store(hn::Mul(sum, along.at(atoms[n].place[0], v)), d, sums[n] + v * Triples::W);
      }
    for (int k = 0; k < count; k++)
      for (int n = 0; n < size; n++) {
        T field = sums[n][k];
        UNROLLED (x, ORDER - 1) field += sums[n][3 * x + 3 + k];
        rows[k][atoms[n].slot] += factors[k] * (atoms[n].charge * field);
      }
  }
}

#define FUSE_FOR_ORDER(loop, T, ...)                                              \
  constexpr decltype(&loop<T, 2>) LOOPS[] = {loop<T, 2>, loop<T, 3>, loop<T, 4>,  \
                                             loop<T, 5>, loop<T, 6>, loop<T, 7>}; \
  LOOPS[in.order - 2](in, __VA_ARGS__)

}    // namespace

void spread_float(const MeshInput<float> &in, int first, int last, float *brick)
{
  FUSE_FOR_ORDER(spread, float, first, last, brick);
}
void spread_double(const MeshInput<double> &in, int first, int last, double *brick)
{
  FUSE_FOR_ORDER(spread, double, first, last, brick);
}
void gather_float(const MeshInput<float> &in, const float *brick, int count, const double *factors,
                  double *const *rows)
{
  FUSE_FOR_ORDER(gather, float, brick, count, factors, rows);
}
void gather_double(const MeshInput<double> &in, const double *brick, int count,
                   const double *factors, double *const *rows)
{
  FUSE_FOR_ORDER(gather, double, brick, count, factors, rows);
}
#undef FUSE_FOR_ORDER

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(spread_float);
HWY_EXPORT(spread_double);
HWY_EXPORT(gather_float);
HWY_EXPORT(gather_double);

template <> void spread_charges(const MeshInput<float> &in, int first, int last, float *brick)
{
  HWY_DYNAMIC_DISPATCH(spread_float)(in, first, last, brick);
}
template <> void spread_charges(const MeshInput<double> &in, int first, int last, double *brick)
{
  HWY_DYNAMIC_DISPATCH(spread_double)(in, first, last, brick);
}
template <>
void gather_fields(const MeshInput<float> &in, const float *brick, int count, const double *factors,
                   double *const *rows)
{
  HWY_DYNAMIC_DISPATCH(gather_float)(in, brick, count, factors, rows);
}
template <>
void gather_fields(const MeshInput<double> &in, const double *brick, int count,
                   const double *factors, double *const *rows)
{
  HWY_DYNAMIC_DISPATCH(gather_double)(in, brick, count, factors, rows);
}

}    // namespace fuse::cpu
#endif
