#ifndef FUSE_GPU_BACKENDS_NVRTC_COMPILE_H
#define FUSE_GPU_BACKENDS_NVRTC_COMPILE_H

// NVRTC needs no driver, so this part of the CUDA module is also tested where there is no GPU.

#include "gpu/backends/rtc_compile.h"

#include <nvrtc.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace fuse::gpu {

inline void check_nvrtc(nvrtcResult status)
{
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

inline std::string nvrtc_version()
{
  int major = 0, minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor));
  return "NVRTC " + std::to_string(major) + "." + std::to_string(minor);
}

// For a compute capability such as 90. For a GPU newer than the toolkit, they ask for PTX, which
// the driver finishes.
inline std::vector<std::string> nvrtc_options(int capability)
{
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check_nvrtc(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::ranges::upper_bound(known, capability);
  if (newer == known.begin()) throw std::runtime_error("the GPU is too old for " + nvrtc_version());
  const bool native = newer[-1] == capability;
  const std::string target = (native ? "-arch=sm_" : "-arch=compute_") + std::to_string(newer[-1]);
  // The last two touch only float: division to 2 ulp, with no slow path for denormals.
  return {target, "-std=c++17", "-w", "--ptxas-options=-v", "--prec-div=false", "--ftz=true"};
}

// The log has each kernel's registers and spills.
inline std::string nvrtc_compile(const std::string &source, const std::vector<std::string> &options,
                                 std::string &log)
{
  const bool native = options.front().starts_with("-arch=sm_");
  const Rtc<nvrtcProgram, nvrtcResult> nvrtc{
      nvrtcGetErrorString,
      nvrtcDestroyProgram,
      {nvrtcGetProgramLogSize, nvrtcGetProgramLog},
      {native ? nvrtcGetCUBINSize : nvrtcGetPTXSize, native ? nvrtcGetCUBIN : nvrtcGetPTX}};
  return nvrtc.compile(nvrtcCreateProgram, nvrtcCompileProgram, source, options, log);
}

}    // namespace fuse::gpu

#endif
