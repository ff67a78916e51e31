#ifndef FUSE_GPU_BACKENDS_GERYON_RUNTIME_H
#define FUSE_GPU_BACKENDS_GERYON_RUNTIME_H

// What the back ends share: the same text over whichever of Geryon's APIs the module has included
// and named `ucl`.

#include "gpu/runtime.h"

#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace fuse::gpu {

template <class Handle, class Status = int>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Status (*)(Handle)>;

class GeryonBuffer final : public Buffer {
 public:
  explicit GeryonBuffer(ucl::UCL_Device &device) : device(device) {}

  // Whole words, since the APIs clear memory by words.
  bool allocate(std::size_t bytes)
  {
    return memory.alloc((bytes + 15) / 16 * 16, device) == UCL_SUCCESS;
  }

  void write(const void *from, std::size_t bytes) override
  {
    // Geryon's empty view would hold on to the queue.
    if (!bytes) return;
    ucl::UCL_H_Vec<char> host;
    host.view(static_cast<char *>(const_cast<void *>(from)), bytes, device);
    ucl::ucl_copy(memory, host, bytes, false);
  }

  void read(void *to, std::size_t bytes) override
  {
    if (!bytes) return;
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

class GeryonMailbox : public Mailbox {
 public:
  explicit GeryonMailbox(ucl::UCL_Device &device) : device(device) {}

  void *room_for(std::size_t bytes) override
  {
    if (bytes >= memory.cols() && memory.alloc(bytes + bytes / 8 + 64, device) != UCL_SUCCESS)
      throw std::bad_alloc();
    return memory.begin();
  }

 protected:
  ucl::UCL_Device &device;
  ucl::UCL_H_Vec<char> memory;
};

class GeryonRuntime : public Runtime {
 public:
  const DeviceInfo &info() const override { return facts; }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override
  {
    auto buffer = std::make_unique<GeryonBuffer>(device);
    return buffer->allocate(bytes) ? std::move(buffer) : nullptr;
  }
  void finish() override { device.sync(); }

 protected:
  void select(int number)
  {
    if (device.set(number) != UCL_SUCCESS)
      throw std::runtime_error("cannot open " + device.name(number));
    facts.name = device.name();
    facts.processors = static_cast<int>(device.cus());
  }

  ucl::UCL_Device device;
  DeviceInfo facts;
};

}    // namespace fuse::gpu

#endif
