// As much of HIP's kernel language as FUSE and VkFFT use, for the host's compiler.
#include "hip_launch.h"

#include <math.h>
#include <stdlib.h>

#include <utility>

#define __global__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// Blocks run one after another.
#define __shared__ thread_local
alignas(16) inline thread_local float shared[1 << 14];
#define threadIdx mock_thread
#define blockIdx mock_block
#define blockDim mock_block_size
#define gridDim mock_grid_size
#define __syncthreads mock_barrier

struct alignas(16) int4 {
  int x, y, z, w;
};
struct int2 {
  int x, y;
};
struct float2 {
  float x, y;
};
struct double2 {
  double x, y;
};

template <class T> T min(T a, T b)
{
  return b < a ? b : a;
}
template <class T> T max(T a, T b)
{
  return a < b ? b : a;
}
template <class T> T rsqrt(T value)
{
  return 1 / sqrt(value);
}
template <class T> T sinpi(T value)
{
  return static_cast<T>(sin(M_PI * value));
}
template <class T> T cospi(T value)
{
  return static_cast<T>(cos(M_PI * value));
}
template <class T> T atomicAdd(T *to, decltype(+*to) value)
{
  return std::exchange(*to, *to + value);
}
template <class T> T atomicMax(T *to, decltype(+*to) value)
{
  return std::exchange(*to, max(*to, value));
}
template <class T> T __shfl_xor(T value, int offset, int width)
{
  return static_cast<T>(mock_shuffle_xor(value, offset, width));
}
inline int __double2loint(double value)
{
  return static_cast<int>(__builtin_bit_cast(long long, value));
}

template <auto kernel, class... Types, std::size_t... n>
constexpr MockKernel mock_kernel(void (*)(Types...), std::index_sequence<n...>)
{
  return {[](void **arguments) { kernel(*static_cast<Types *>(arguments[n])...); },
          sizeof...(n),
          {sizeof(Types)...}};
}
template <auto kernel, class... Types> constexpr MockKernel mock_kernel(void (*)(Types...))
{
  return mock_kernel<kernel>(kernel, std::index_sequence_for<Types...>());
}
#define MOCK_EXPORT(name) extern "C" const MockKernel mock_of_##name = mock_kernel<name>(name);
