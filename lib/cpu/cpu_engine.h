#ifndef FUSE_CPU_CPU_ENGINE_H
#define FUSE_CPU_CPU_ENGINE_H

#include "engine.h"
#include "stencil.h"

#include <memory>

namespace fuse {

// `widest` is "avx2", "sse4" or "scalar" to use nothing better, or "auto". The limit holds for the
// whole process.
std::unique_ptr<Engine> make_cpu_engine(int threads, const std::string &widest,
                                        CellLayout layout = CellLayout::Auto);

}    // namespace fuse

#endif
