#ifndef FUSE_UNITTEST_MOCKS_HIP_LAUNCH_H
#define FUSE_UNITTEST_MOCKS_HIP_LAUNCH_H

// Between the mock HIP runtime and the kernels that it has compiled for the host.

struct MockIndex {
  unsigned x, y, z;
};

struct MockKernel {
  void (*call)(void **arguments);
  int count;
  unsigned long sizes[64];    // of the arguments
};

extern "C" {
extern MockIndex mock_thread, mock_block, mock_block_size, mock_grid_size;
// These two return when the whole block, or the whole wavefront, has come.
void mock_barrier();
double mock_shuffle_xor(double value, int offset, int width);
}

#endif
