#ifndef FUSE_GPU_BACKENDS_LLVM_CLASH_H
#define FUSE_GPU_BACKENDS_LLVM_CLASH_H

// The compiler of Debian 12's HIP 5.2 has its own copy of Clang on the system's LLVM. OpenCL drivers
// such as PoCL have the system's Clang on it. LLVM aborts the process that loads both.

#include <dlfcn.h>

namespace fuse::gpu {

inline bool is_loaded(const char *library)
{
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle) dlclose(handle);
  return handle != nullptr;
}

inline bool has_debians_clang()
{
  return is_loaded("libclang-cpp.so.15");
}

inline bool has_debians_hip_compiler()
{
  return is_loaded("libamd_comgr.so.2") && is_loaded("libLLVM-15.so.1") && !has_debians_clang();
}

}    // namespace fuse::gpu

#endif
