#ifndef FUSE_GPU_BACKENDS_GERYON_RUNTIME_H
#define FUSE_GPU_BACKENDS_GERYON_RUNTIME_H

// What the back ends share: the same text over whichever of Geryon's APIs the module has included
// and named `ucl`.

#include "gpu/runtime.h"

#include <stdexcept>
#include <string>

namespace fuse::gpu {

class GeryonBuffer final : public Buffer {
 public:
  GeryonBuffer(ucl::UCL_Device &device, std::size_t bytes) : device(device)
  {
    // Whole words, since the APIs clear memory by words.
    if (memory.alloc((bytes + 15) / 16 * 16, device) != UCL_SUCCESS)
      throw std::runtime_error("the device has no room for " + std::to_string(bytes) +
                               " more bytes");
  }

  void write(const void *from, std::size_t bytes) override
  {
    ucl::UCL_H_Vec<char> host;
    host.view(static_cast<char *>(const_cast<void *>(from)), bytes, device);
    ucl::ucl_copy(memory, host, bytes, false);
  }

  void read(void *to, std::size_t bytes) override
  {
    ucl::UCL_H_Vec<char> host;
    host.view(static_cast<char *>(to), bytes, device);
    ucl::ucl_copy(host, memory, bytes, false);
  }

  void zero() override { memory.zero(); }
  const void *handle() const override { return &memory.begin(); }

 private:
  ucl::UCL_Device &device;
  ucl::UCL_D_Vec<char> memory;
};

class GeryonRuntime : public Runtime {
 public:
  const DeviceInfo &info() const override { return facts; }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override
  {
    return std::make_unique<GeryonBuffer>(device, bytes);
  }
  void finish() override { device.sync(); }

 protected:
  void select(int number)
  {
    if (device.set(number) != UCL_SUCCESS)
      throw std::runtime_error("cannot open " + device.name(number));
    facts.name = device.name();
    facts.is_gpu = device.device_type() == UCL_GPU;
    facts.processors = static_cast<int>(device.cus());
  }

  ucl::UCL_Device device;
  DeviceInfo facts;
};

}    // namespace fuse::gpu

#endif
