// The few words in which CUDA, HIP and OpenCL differ, and the types that precision decides.

#ifdef __OPENCL_VERSION__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#if SHUFFLES == 4 && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#if SHUFFLES == 3
#define KERNEL                                                    \
  __kernel __attribute__((reqd_work_group_size(FUSE_BLOCK, 1, 1), \
                          intel_reqd_sub_group_size(WARP))) void
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(FUSE_BLOCK, 1, 1))) void
#endif
#define SHARED static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_POINTER __local
#define RESTRICT restrict
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#if SHUFFLES == 4
// OpenCL leaves open which threads form a sub-group.
#define THREAD ((int) (get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()))
#else
#define THREAD ((int) get_local_id(0))
#endif
#define BLOCK_INDEX ((int) get_group_id(0))
#define BLOCK_COUNT ((int) get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define ATOMIC_ADD_64 atom_add
#define ATOMIC_MAX atomic_max
#define LOW_BITS(value) ((unsigned) as_long(value))
#define READ_ONCE(pointer) (*(pointer))
typedef long int64;
typedef ulong uint64;

#else

#if defined(RESIDENT_BLOCKS) && defined(__HIP__)
// HIP counts the warps on each of a processor's four SIMD units.
#define KERNEL                             \
  extern "C" __global__ __launch_bounds__( \
      FUSE_BLOCK, (RESIDENT_BLOCKS * FUSE_BLOCK / DEVICE_WARP + 3) / 4) void
#elif defined(RESIDENT_BLOCKS)
#define KERNEL extern "C" __global__ __launch_bounds__(FUSE_BLOCK, RESIDENT_BLOCKS) void
#else
#define KERNEL extern "C" __global__ __launch_bounds__(FUSE_BLOCK) void
#endif
#define SHARED static __device__ __forceinline__
#define GLOBAL
#define LOCAL __shared__
#define LOCAL_POINTER
#define RESTRICT __restrict__
#define ALIGNED(bytes) __align__(bytes)
#define THREAD ((int) threadIdx.x)
#define BLOCK_INDEX ((int) blockIdx.x)
#define BLOCK_COUNT ((int) gridDim.x)
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_ADD_64(pointer, value) atomicAdd((uint64 *) (pointer), (uint64) (value))
#define ATOMIC_MAX atomicMax
#define LOW_BITS(value) ((unsigned) __double2loint(value))
#ifdef __HIP__
#define READ_ONCE(pointer) (*(pointer))
#else
// Lists are read once a step, and must not push positions out of the cache.
#define READ_ONCE(pointer) __ldcs(pointer)
#endif
typedef long long int64;
typedef unsigned long long uint64;

#endif

#define GLOBAL_THREAD (BLOCK_INDEX * FUSE_BLOCK + THREAD)
#define UNROLLED(n, count) _Pragma("unroll") for (int n = 0; n < (count); n++)
#define FORMULA SHARED
#define REAL(value) ((real) (value))
#define IN_FLOAT (sizeof(real) == sizeof(float))
#define ANY(condition) (condition)
#define choose(condition, yes, no) ((condition) ? (yes) : (no))

// SHUFFLES counts as fuse::gpu::Shuffles does. A shuffle reaches across WARP threads, a power of two.
#define WARP (SHUFFLES ? DEVICE_WARP : 1)
#if !SHUFFLES
#define shuffle_float(value, offset) (value)
#elif SHUFFLES == 1
#define shuffle_float(value, offset) __shfl_xor_sync(0xffffffffu, value, offset)
#elif SHUFFLES == 2
SHARED int shuffle_word(int value, int offset)
{
  int result;
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
               : "=r"(result)
               : "r"(value), "r"(offset));
  return result;
}
#define shuffle_float(value, offset) as_float(shuffle_word(as_int(value), offset))
#define shuffle_double(value, offset) \
  as_double((int2) (shuffle_word(as_int2(value).x, offset), shuffle_word(as_int2(value).y, offset)))
#elif SHUFFLES == 3
#define shuffle_float(value, offset) intel_sub_group_shuffle_xor(value, offset)
#elif SHUFFLES == 4
#define shuffle_float(value, offset) sub_group_shuffle_xor(value, offset)
#elif SHUFFLES == 5
#define shuffle_float(value, offset) __shfl_xor(value, offset, WARP)
#endif
#ifndef shuffle_double
#define shuffle_double shuffle_float
#endif

#include "space/trouble.h"

#include "gpu/kernels/arguments.h"
#include "space/access.h"
#include "space/frame.h"
#include "space/rows.h"

// `pair_real` is the type of pair arithmetic. See FUSE_ROUNDER for fixed-point coordinates.
#if MIXED
typedef float pair_real;
typedef unsigned coord;
#define shuffle_pair_real shuffle_float
#define DIFFERENCE(a, b) ((float) (int) ((a) - (b)))
#else
typedef double pair_real;
typedef double coord;
#define shuffle_pair_real shuffle_double
#define DIFFERENCE(a, b) ((a) - (b))
#endif

// All that a pair loop reads of a neighbor, in one access.
typedef struct ALIGNED(16) {
  coord x[3], type;
} Position;

// See formula/curves.h.
typedef struct ALIGNED(16) {
  pair_real c[4];
} Knot;
typedef GLOBAL const Knot *Curves;
#define CURVE_FORMULA SHARED

SHARED void load_knot(Curves curves, pair_real first, pair_real step, pair_real *four)
{
  const Knot knot = curves[(int) (first + step)];
  UNROLLED (n, 4) four[n] = knot.c[n];
}

#define ROW(rows, row, i) (rows)[(int64) (row) * sizes.stride + (i)]

SHARED Position pack_position(const Packing *packing, const double *x, int type)
{
  Position packed;
  UNROLLED (k, 3) {
#if MIXED
    packed.x[k] = LOW_BITS((x[k] - packing->origin[k]) * packing->per_quantum + FUSE_ROUNDER);
#else
    packed.x[k] = x[k];
#endif
  }
  packed.type = (coord) type;
  return packed;
}

// Sets delta to a - b, and returns its square.
SHARED pair_real separation(const Position *a, const Position *b, pair_real *delta)
{
  UNROLLED (k, 3) delta[k] = DIFFERENCE(a->x[k], b->x[k]);
  return delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2];
}
