#include "gpu/device.h"

#include "gpu/kernel_cache.h"

namespace fuse::gpu {

std::string warp_header(int warp)
{
  return "#define DEVICE_WARP " + std::to_string(warp) + '\n';
}

std::unique_ptr<Program> build_program(Runtime &runtime, const std::string &source,
                                       const Variant &variant)
{
  for (int warp = runtime.info().warp;;) {
    auto program = cached_program(runtime, warp_header(warp) + source);
    if (variant.shuffles != Shuffles::KhronosSubGroups) return program;
    // A compiler may give narrower sub-groups to a kernel that needs many registers.
    const int common = program->common_warp(warp, variant.block);
    if (common == warp) return program;
    warp = common;
  }
}

void try_compiler(Runtime &runtime)
{
  Variant smallest;
  smallest.file = "halo.cl";
  build_program(runtime, kernel_source(smallest), smallest);
}

Kernel &Device::kernel(const Variant &variant, const std::string &name)
{
  Built &built = programs[variant];
  if (!built.program) built.program = build_program(*api, kernel_source(variant), variant);
  std::unique_ptr<Kernel> &found = built.kernels[name];
  if (!found) found = built.program->kernel(name);
  return *found;
}

void Array::reserve(std::size_t bytes)
{
  if (bytes <= capacity) return;
  // Ghosts and neighbors fluctuate; a little room saves most reallocations.
  const std::size_t grown = bytes + bytes / 32;
  buffer.reset();
  device->allocated -= capacity;
  capacity = 0;
  buffer = device->runtime().allocate(grown);
  if (!buffer)
    throw std::runtime_error("out of memory on " + device->info().name + ": " +
                             std::to_string(grown >> 20) + " MiB more are needed, beyond the " +
                             std::to_string(device->allocated >> 20) + " MiB in use");
  buffer->zero();
  capacity = grown;
  device->allocated += capacity;
}

void Array::write(const void *from, std::size_t bytes)
{
  reserve(bytes);
  if (!bytes) return;
  device->waits++;
  buffer->write(from, bytes);
}

}    // namespace fuse::gpu
