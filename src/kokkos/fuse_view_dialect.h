#ifndef LMP_FUSE_VIEW_DIALECT_H
#define LMP_FUSE_VIEW_DIALECT_H

// FUSE's formulas as Kokkos functions, in double, and what the loops over them share.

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

template <class... Views>
constexpr bool
    HOLD_TRIPLES = (... &&
                    (std::is_same_v<typename Views::value_type, double> &&
                     std::is_same_v<typename Views::array_layout, Kokkos::LayoutRight>) );
static_assert(HOLD_TRIPLES<Arrays::t_x_array, Arrays::t_v_array, Arrays::t_f_array>,
              "FUSE needs KOKKOS in double precision, with its default layout");

// A host's thread works on batches. `simd scalar` gives it a device's loops instead, which take
// one atom, or one pair, at a time.
inline bool works_in_batches(LAMMPS_NS::LAMMPS *lmp)
{
  return ON_HOST && LAMMPS_NS::FuseSession::of(lmp)->settings.simd != "scalar";
}

inline std::string describe_place(bool batches)
{
  return std::string("KOKKOS's views (") + Space::name() + (batches ? ", in batches)" : ")");
}

#define FORMULA KOKKOS_FORCEINLINE_FUNCTION
#define CURVE_FORMULA FORMULA
#define SHARED FORMULA
#define REAL(value) ((real) (value))
#define IN_FLOAT false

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

}    // namespace fuse::views

#endif
