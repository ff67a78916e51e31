#ifndef FUSE_GPU_DEVICE_H
#define FUSE_GPU_DEVICE_H

#include "gpu/kernel_source.h"
#include "gpu/runtime.h"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace fuse::gpu {

constexpr std::size_t blocks_for(std::size_t threads, int block = FUSE_BLOCK)
{
  return (threads + block - 1) / block;
}

// The line that goes ahead of a kernel's source, for a device with this DeviceInfo::warp.
std::string warp_header(int warp);

// Puts that line ahead of a source of this variant, and builds it.
std::unique_ptr<Program> build_program(Runtime &runtime, const std::string &source,
                                       const Variant &variant);

// A runtime with the programs built on it so far.
class Device {
 public:
  explicit Device(std::unique_ptr<Runtime> runtime) : api(std::move(runtime)) {}

  Runtime &runtime() { return *api; }
  const DeviceInfo &info() const { return api->info(); }
  Kernel &kernel(const Variant &variant, const std::string &name);

  void launch(const Variant &variant, const std::string &name, std::size_t threads,
              std::initializer_list<Argument> arguments)
  {
    if (threads)
      kernel(variant, name).launch(blocks_for(threads, variant.block), variant.block, arguments);
  }

  long waits = 0;               // for copies, each of which drains the queue
  std::size_t allocated = 0;    // bytes in all Arrays

 private:
  struct Built {
    std::unique_ptr<Program> program;
    std::map<std::string, std::unique_ptr<Kernel>> kernels;
  };
  std::unique_ptr<Runtime> api;
  std::map<Variant, Built> programs;
};

// Device memory that only grows. It starts as zeros, and growing discards the contents.
class Array {
 public:
  explicit Array(Device &device) : device(&device) { reserve(16); }

  void reserve(std::size_t bytes);
  void write(const void *from, std::size_t bytes);
  template <class T> void write(const std::vector<T> &values)
  {
    write(values.data(), values.size() * sizeof(T));
  }
  void read(void *to, std::size_t bytes) const
  {
    if (!bytes) return;
    device->waits++;
    buffer->read(to, bytes);
  }
  template <class T> std::vector<T> first(std::size_t count) const
  {
    expect(sizeof(T) * count);
    std::vector<T> values(count);
    read(values.data(), sizeof(T) * count);
    return values;
  }
  void expect(std::size_t bytes) const
  {
    if (bytes > capacity) throw std::logic_error("a device array is too short");
  }
  void zero() { buffer->zero(); }
  const Buffer &operator*() const { return *buffer; }

 private:
  Device *device;
  std::unique_ptr<Buffer> buffer;
  std::size_t capacity = 0;
};

}    // namespace fuse::gpu

#endif
