#ifndef FUSE_GPU_GPU_ENGINE_H
#define FUSE_GPU_GPU_ENGINE_H

#include "engine.h"
#include "gpu/runtime.h"

#include <memory>

namespace fuse {

std::unique_ptr<Engine> make_gpu_engine(std::unique_ptr<gpu::Runtime> runtime,
                                        const Choices &choices);

}    // namespace fuse

#endif
