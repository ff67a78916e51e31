#ifndef FUSE_UNITTEST_MOCKS_HIP_BLOCKS_H
#define FUSE_UNITTEST_MOCKS_HIP_BLOCKS_H

#include "hip_launch.h"

#include <cstdio>
#include <cstdlib>

// For what a GPU would get wrong without a word.
inline void require(bool holds, const char *otherwise)
{
  if (holds) return;
  std::fprintf(stderr, "mock HIP: %s\n", otherwise);
  std::abort();
}

void run_grid(const MockKernel &kernel, void **arguments, MockIndex grid, MockIndex block,
              int warp);

#endif
