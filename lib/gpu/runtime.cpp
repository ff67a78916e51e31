#include "gpu/runtime.h"

#include <dlfcn.h>
#include <glob.h>

#include <stdexcept>

namespace fuse::gpu {

std::unique_ptr<Runtime> open_runtime(const std::string &backend, const DeviceChoice &choice)
{
  // Modules lie beside the binary that holds this code. They stay loaded, as drivers expect.
  void *module = dlopen(("$ORIGIN/libfuse_" + backend + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = module ? dlsym(module, "fuse_open_runtime") : nullptr;
  if (!entry) throw std::runtime_error(dlerror());
  return std::unique_ptr<Runtime>(reinterpret_cast<decltype(&fuse_open_runtime)>(entry)(choice));
}

bool has_gpu_driver()
{
  glob_t found{};
  const bool any = glob("/dev/{nvidiactl,kfd,dxg,dri/render*}", GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return any;
}

}    // namespace fuse::gpu
