#ifndef LMP_FUSE_VIEW_DIALECT_H
#define LMP_FUSE_VIEW_DIALECT_H

// FUSE's formulas as Kokkos functions, in double, and what the loops over them share.

#include "atom_kokkos.h"
#include "fix.h"
#include "fuse_session.h"
#include "kokkos_type.h"
#include "space.h"

#include <string>
#include <type_traits>

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNROLLED(n, count) _Pragma("unroll") for (int n = 0; n < (count); n++)
#elif defined(__CUDACC__)
#define UNROLLED(n, count) for (int n = 0; n < (count); n++)
#else
#define UNROLLED(n, count) _Pragma("GCC unroll 16") for (int n = 0; n < (count); n++)
#endif

// No file may use this namespace at global scope, where nvcc appends code that calls sqrt().
namespace fuse::views {

using Space = LMPDeviceType;
using Arrays = ArrayTypes<Space>;
constexpr bool ON_HOST = std::is_same_v<Space, LMPHostType>;
constexpr LAMMPS_NS::ExecutionSpace SIDE = ExecutionSpaceFromDevice<Space>::space;

// LAMMPS's version and its options KOKKOS_PREC and KOKKOS_LAYOUT decide these types.
template <class Dual>
using ViewOf = std::decay_t<decltype(std::declval<Dual &>().template view<Space>())>;
using Positions = ViewOf<decltype(LAMMPS_NS::AtomKokkos::k_x)>;
using Velocities = ViewOf<decltype(LAMMPS_NS::AtomKokkos::k_v)>;
using Forces = ViewOf<decltype(LAMMPS_NS::AtomKokkos::k_f)>;
using Scalars = ViewOf<decltype(LAMMPS_NS::AtomKokkos::k_q)>;
using Mask = decltype(LAMMPS_NS::Fix::datamask_read);
constexpr bool HOLD_FLOATS = std::is_same_v<Positions::value_type, float>;

template <class View>
using Gathered = Kokkos::View<typename View::const_data_type, typename View::array_layout, Space,
                              Kokkos::MemoryTraits<Kokkos::RandomAccess>>;

// The memory of a view of vectors. A loop can keep this in registers.
template <class View> struct Triples {
  typename View::value_type *flat;
  int64 atoms;

  static Triples of(const View &view) { return {view.data(), static_cast<int64>(view.extent(0))}; }
  KOKKOS_FORCEINLINE_FUNCTION auto &operator()(int64 i, int k) const
  {
    constexpr bool BY_ATOM = std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>;
    return flat[BY_ATOM ? 3 * i + k : k * atoms + i];
  }
};

// A host's thread works on batches. `simd scalar` gives it a device's loops instead, which take
// one atom, or one pair, at a time.
inline bool works_in_batches(LAMMPS_NS::LAMMPS *lmp)
{
  return ON_HOST && LAMMPS_NS::FuseSession::of(lmp)->settings.simd != "scalar";
}

inline std::string describe_place(bool batches)
{
  return std::string("KOKKOS's views (") + Space::name() + (batches ? ", in batches" : "") +
      (HOLD_FLOATS ? ", stored as float)" : ")");
}

#define FORMULA KOKKOS_FORCEINLINE_FUNCTION
#define CURVE_FORMULA FORMULA
#define SHARED FORMULA
#define REAL(value) ((real) (value))
#define IN_FLOAT false
#define ANY(condition) (condition)

using real = double;
using Curves = const double *;
using Kokkos::exp;
using Kokkos::floor;
using Kokkos::log;
using Kokkos::rsqrt;
using Kokkos::sqrt;

FORMULA real choose(bool condition, real yes, real no)
{
  return condition ? yes : no;
}

// The library's two are calls on a host, for the sake of NaN.
FORMULA real fmin(real a, real b)
{
  return choose(a < b, a, b);
}

FORMULA real fmax(real a, real b)
{
  return choose(a > b, a, b);
}

FORMULA real sinpi(real turn)
{
  return Kokkos::sin(Kokkos::numbers::pi * turn);
}

FORMULA real cospi(real turn)
{
  return Kokkos::cos(Kokkos::numbers::pi * turn);
}

FORMULA void load_knot(Curves curves, real first, real step, real *four)
{
  UNROLLED (n, 4) four[n] = curves[4 * static_cast<int>(first + step) + n];
}

// A formula's arguments or coefficients, from a list of their members.
template <class Struct> FORMULA Struct as_struct(const double *members)
{
  constexpr int COUNT = sizeof(Struct) / sizeof(double);
  union {
    Struct named;
    double flat[COUNT];
  } both;
  UNROLLED (n, COUNT) both.flat[n] = members[n];
  return both.named;
}

#include "formula/noise.h"
#include "formula/vectors.h"

#include "formula/potentials.h"
#include "formula/stages.h"

#undef FORMULA
#undef CURVE_FORMULA
#undef SHARED
#undef REAL
#undef IN_FLOAT
#undef ANY

}    // namespace fuse::views

#endif
