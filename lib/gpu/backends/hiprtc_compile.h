#ifndef FUSE_GPU_BACKENDS_HIPRTC_COMPILE_H
#define FUSE_GPU_BACKENDS_HIPRTC_COMPILE_H

// hipRTC needs no driver, so this part of the HIP module is also tested where there is no GPU.

#include "gpu/backends/rtc_compile.h"

#include <hip/hiprtc.h>

namespace fuse::gpu {

// For an architecture such as gfx90a, with or without its features.
inline std::vector<std::string> hiprtc_options(const std::string &architecture)
{
  // The last two touch only float: division and roots to OpenCL's accuracy, with no slow path for
  // denormals.
  return {"--offload-arch=" + architecture,
          "-std=c++17",
          "-O3",
          "-w",
          "-fno-hip-fp32-correctly-rounded-divide-sqrt",
          "-fgpu-flush-denormals-to-zero"};
}

inline std::string hiprtc_compile(const std::string &source,
                                  const std::vector<std::string> &options)
{
  const Rtc<hiprtcProgram, hiprtcResult> hiprtc{hiprtcGetErrorString,
                                                hiprtcDestroyProgram,
                                                {hiprtcGetProgramLogSize, hiprtcGetProgramLog},
                                                {hiprtcGetCodeSize, hiprtcGetCode}};
  std::string log;
  return hiprtc.compile(hiprtcCreateProgram, hiprtcCompileProgram, source, options, log);
}

}    // namespace fuse::gpu

#endif
