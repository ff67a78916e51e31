#ifndef FUSE_GPU_KERNEL_SOURCE_H
#define FUSE_GPU_KERNEL_SOURCE_H

#include "engine.h"
#include "gpu/runtime.h"

#include <compare>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace fuse::gpu {

#include "gpu/kernels/arguments.h"

// The files of lib/ that kernels are made of, by their path below lib/. The build generates this.
const std::map<std::string, std::string> &embedded_files();

// The structure that a program is compiled for. Every number that a user gives is data instead.
struct Variant {
  std::string file;    // in lib/gpu/kernels
  Precision precision = Precision::Double;
  Shuffles shuffles = Shuffles::None;
  bool links = false;     // special neighbors or exclusion rules
  bool uniform = true;    // one entry of the lists' table serves all pairs of types
  // Of a pair kernel: each side's formula or nothing, its shared coefficients, and `uniform` for it.
  std::array<std::tuple<std::string, int, bool>, SIDES> sides{};
  int lanes = 1;    // threads per atom
  Tally tally = Tally::None;
  std::vector<std::pair<StageKind, bool>> stages;    // each with whether it sums
  bool watches = false, keeps_forces = true;
  bool sparse = false;    // of the cell list
  TermKind term{};
  int order = 2;             // of the mesh
  bool densities = false;    // see pair.cl
  FluidLoop loop{};
  int block = FUSE_BLOCK;

  auto operator<=>(const Variant &) const = default;
};

// The generated lines that name a variant's structure.
std::string variant_header(const Variant &variant);

// Replaces each #include "path" with the embedded file, once unless it ends in "// again". NVRTC and OpenCL have no common way
// to take headers from memory.
std::string expand_includes(const std::string &text);

std::string kernel_source(const Variant &variant);

}    // namespace fuse::gpu

#endif
