#ifndef FUSE_UNITTEST_KERNEL_VARIANTS_H
#define FUSE_UNITTEST_KERNEL_VARIANTS_H

#include "gpu/kernel_source.h"

#include <vector>

// What the compilers that need no device are tested on: every kernel file, formula, stage and term,
// half of them with these shuffles. A file that has no entry in PLANS gets four.
std::vector<fuse::gpu::Variant> compiled_variants(fuse::gpu::Shuffles shuffles);

#endif
