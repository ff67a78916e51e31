#ifndef FUSE_GPU_KERNEL_CACHE_H
#define FUSE_GPU_KERNEL_CACHE_H

#include "gpu/runtime.h"

#include <memory>
#include <string>

namespace fuse::gpu {

// Loads a program from the user's cache, or compiles it and tries to store it there. A cache that
// is damaged or cannot be written costs only time.
std::unique_ptr<Program> cached_program(Runtime &runtime, const std::string &source);

}    // namespace fuse::gpu

#endif
