#ifndef FUSE_GPU_BACKENDS_STREAM_RUNTIME_H
#define FUSE_GPU_BACKENDS_STREAM_RUNTIME_H

// What CUDA and HIP share: the same text over the types and calls that the module has named in
// `api`. Geryon finds the device and moves the data. Programs are handled here, because Geryon
// neither compiles nor unloads them.

#include "gpu/backends/geryon_runtime.h"

#include <utility>
#include <vector>

namespace fuse::gpu {

inline api::Address address_of(const Buffer &buffer)
{
  return *static_cast<const api::Address *>(buffer.handle());
}

inline Owned<api::Event, api::Status> make_event()
{
  api::Event event = nullptr;
  CU_SAFE_CALL(api::create_event(&event, api::UNTIMED));
  return {event, api::destroy_event};
}

class StreamKernel final : public Kernel {
 public:
  StreamKernel(api::Function function, const api::Stream &stream) :
      function(function), stream(stream)
  {
  }

  void launch(std::size_t blocks, int block_size,
              std::initializer_list<Argument> arguments) override
  {
    values.clear();
    for (const Argument &argument : arguments) values.push_back(const_cast<void *>(argument.value));
    CU_SAFE_CALL(api::launch_kernel(function, blocks, 1, 1, block_size, 1, 1, 0, stream,
                                    values.data(), nullptr));
  }

 private:
  api::Function function;
  const api::Stream &stream;    // the runtime's current one
  std::vector<void *> values;
};

class StreamProgram final : public Program {
 public:
  StreamProgram(std::string binary, const api::Stream &stream) :
      image(std::move(binary)), stream(stream)
  {
    api::Module loaded = nullptr;
    CU_SAFE_CALL(api::load_module(&loaded, image.c_str()));
    module.reset(loaded);
  }

  std::unique_ptr<Kernel> kernel(const std::string &name) override
  {
    api::Function function = nullptr;
    CU_SAFE_CALL(api::get_function(&function, module.get(), name.c_str()));
    return std::make_unique<StreamKernel>(function, stream);
  }

 private:
  const std::string image;    // HIP does not promise to copy it
  Owned<api::Module, api::Status> module{nullptr, api::unload_module};
  const api::Stream &stream;    // the runtime's current one
};

class StreamMailbox final : public GeryonMailbox {
 public:
  using GeryonMailbox::GeryonMailbox;

  void post(const Buffer &from, std::size_t bytes) override
  {
    if (bytes)
      CU_SAFE_CALL(api::copy_to_host(room_for(bytes), address_of(from), bytes, device.cq()));
    CU_SAFE_CALL(api::record_event(arrived.get(), device.cq()));
  }

  void send(const Buffer &to, std::size_t bytes) override
  {
    if (bytes)
      CU_SAFE_CALL(api::copy_to_device(address_of(to), memory.begin(), bytes, device.cq()));
  }

  const void *collect() override
  {
    CU_SAFE_CALL(api::wait_for_event(arrived.get()));
    return room_for(0);
  }

 private:
  const Owned<api::Event, api::Status> arrived = make_event();
};

class StreamRuntime : public GeryonRuntime {
 public:
  std::unique_ptr<Mailbox> mailbox() override { return std::make_unique<StreamMailbox>(device); }

  std::unique_ptr<Program> load(const std::string &binary) override
  {
    return std::make_unique<StreamProgram>(binary, current);
  }

  void fork() override
  {
    wait_for(device.cq(), side.get());
    current = side.get();
  }
  void leave_side() noexcept override { current = device.cq(); }
  void join() override { wait_for(side.get(), device.cq()); }

 protected:
  int number_for(const DeviceChoice &choice)
  {
    if (device.num_devices() == 0)
      throw std::runtime_error(std::string("no ") + api::NAME + " device was found");
    return choice.rank_on_node % device.num_devices();
  }

  void open(int number)
  {
    select(number);
    // Geryon's streams wait for its main one. The side's short kernels go ahead of the pair kernel.
    int lowest = 0, highest = 0;
    CU_SAFE_CALL(api::get_priorities(&lowest, &highest));
    CU_SAFE_CALL(api::create_stream(&current, api::NON_BLOCKING, highest));
    side.reset(std::exchange(current, device.cq()));
    reached = make_event();
  }

  Owned<api::Stream, api::Status> side{nullptr, api::destroy_stream};

 private:
  void wait_for(api::Stream first, api::Stream then)
  {
    CU_SAFE_CALL(api::record_event(reached.get(), first));
    CU_SAFE_CALL(api::queue_wait(then, reached.get(), 0));
  }

  api::Stream current = nullptr;
  Owned<api::Event, api::Status> reached{nullptr, api::destroy_event};
};

}    // namespace fuse::gpu

#endif
