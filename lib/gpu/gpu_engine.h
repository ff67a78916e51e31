#ifndef FUSE_GPU_GPU_ENGINE_H
#define FUSE_GPU_GPU_ENGINE_H

#include "engine.h"
#include "gpu/runtime.h"
#include "stencil.h"

#include <memory>

namespace fuse {

enum class Reduction { Auto, Shuffle, Shared };

struct GpuOptions {
  int lanes = 0;    // threads per atom; 0 leaves it to the engine
  Reduction reduction = Reduction::Auto;
  bool tune = true;
  CellLayout cells = CellLayout::Auto;
};

std::unique_ptr<Engine> make_gpu_engine(std::unique_ptr<gpu::Runtime> runtime,
                                        const GpuOptions &options);

}    // namespace fuse

#endif
