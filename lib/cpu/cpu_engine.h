#ifndef FUSE_CPU_CPU_ENGINE_H
#define FUSE_CPU_CPU_ENGINE_H

#include "engine.h"

#include <memory>

namespace fuse {

std::unique_ptr<Engine> make_cpu_engine(int threads);

}    // namespace fuse

#endif
