#include "gpu/runtime.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <filesystem>
#include <stdexcept>

namespace fuse::gpu {
namespace {

// $ORIGIN would name the folder of a profiler or sanitizer that wraps dlopen(). This is found at
// load time, since a name can be relative and a script can change directory.
const std::filesystem::path FOLDER = [] {
  Dl_info symbol;
  link_map *self = nullptr;
  dladdr1(reinterpret_cast<void *>(&has_gpu_driver), &symbol, reinterpret_cast<void **>(&self),
          RTLD_DL_LINKMAP);
  std::error_code ignored;
  return std::filesystem::canonical(*self->l_name ? self->l_name : "/proc/self/exe", ignored)
      .parent_path();
}();

}    // namespace

std::unique_ptr<Runtime> open_runtime(const std::string &backend, const DeviceChoice &choice)
{
  // Modules lie beside the binary that holds this code. They stay loaded, as drivers expect.
  void *module = dlopen((FOLDER / ("libfuse_" + backend + ".so")).c_str(), RTLD_NOW | RTLD_LOCAL);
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
