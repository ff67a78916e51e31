#ifndef FUSE_GPU_BACKENDS_NVRTC_COMPILE_H
#define FUSE_GPU_BACKENDS_NVRTC_COMPILE_H

// NVRTC needs no driver, so this part of the CUDA module is also tested where there is no GPU.

#include <nvrtc.h>

#include <algorithm>
#include <memory>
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

// Machine code for a compute capability such as 90. For a GPU newer than the toolkit, it is PTX,
// which the driver finishes. The log has each kernel's registers and spills.
inline std::string nvrtc_compile(const std::string &source, int capability, std::string &log)
{
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check_nvrtc(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::upper_bound(known.begin(), known.end(), capability);
  if (newer == known.begin()) throw std::runtime_error("the GPU is too old for " + nvrtc_version());
  const bool native = newer[-1] == capability;
  const std::string target = (native ? "-arch=sm_" : "-arch=compute_") + std::to_string(newer[-1]);

  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "fuse.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check_nvrtc(get_size(program, &size));
    std::string text(size, '\0');
    check_nvrtc(get(program, text.data()));
    return text;
  };
  // The last two options touch only float: division to 2 ulp, with no slow path for denormals.
  const char *options[] = {target.c_str(),       "-std=c++17",       "-w",
                           "--ptxas-options=-v", "--prec-div=false", "--ftz=true"};
  const nvrtcResult status = nvrtcCompileProgram(program, std::size(options), options);
  log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (status != NVRTC_SUCCESS) throw std::runtime_error("a kernel failed to compile:\n" + log);
  return native ? fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN) : fetch(nvrtcGetPTXSize, nvrtcGetPTX);
}

}    // namespace fuse::gpu

#endif
