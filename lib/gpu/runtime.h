#ifndef FUSE_GPU_RUNTIME_H
#define FUSE_GPU_RUNTIME_H

// The thin interface to a device API. Each back end implements it in a module of its own, which is
// loaded on demand, so that nothing else depends on a driver. Failures are std::runtime_error.

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace fuse::gpu {

// Copies are complete on return, and are ordered with the launches.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual void write(const void *from, std::size_t bytes) = 0;
  virtual void read(void *to, std::size_t bytes) = 0;
  virtual void zero() = 0;
  // The API's pointer-sized name for the memory.
  virtual const void *handle() const = 0;
};

struct Argument {
  const void *value;
  std::size_t bytes;

  template <class T> Argument(const T &plain) : value(&plain), bytes(sizeof(T)) {}
  Argument(const Buffer &buffer) : value(buffer.handle()), bytes(sizeof(void *)) {}
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void launch(std::size_t blocks, int block_size, std::initializer_list<Argument>) = 0;
};

class Program {
 public:
  virtual ~Program() = default;
  virtual std::unique_ptr<Kernel> kernel(const std::string &name) = 0;
  // The largest divisor of `wanted` that divides the warps of all its kernels.
  virtual int common_warp(int wanted, std::size_t /*block_size*/) { return wanted; }
};

// How a device exchanges values between the threads of a warp; see kernels/dialect.h.
enum class Shuffles { None, Cuda, NvidiaOpenCL, IntelSubGroups, KhronosSubGroups, Hip };

struct DeviceInfo {
  std::string name;
  // With the name and the source, these two are all that a compiled program depends on.
  std::string identity;                // the versions of the driver and the compiler
  std::vector<std::string> options;    // of the compiler
  int processors = 1;
  Shuffles shuffles = Shuffles::None;
  int warp = 1;    // its threads; with Khronos's sub-groups, a kernel can get another number
  bool writes_mailboxes = false;    // a kernel can take their memory's address

  std::string option_line() const
  {
    std::string line;
    for (const std::string &option : options) line += option + ' ';
    return line;
  }
};

// Pinned host memory, for copies that go on beside later launches.
class Mailbox {
 public:
  virtual ~Mailbox() = default;
  // No copy may be under way, and growing discards the contents.
  virtual void *room_for(std::size_t bytes) = 0;
  // Queue a copy from and to the start of a buffer.
  virtual void post(const Buffer &from, std::size_t bytes) = 0;
  virtual void send(const Buffer &to, std::size_t bytes) = 0;
  // Waits for what was queued up to the latest post().
  virtual const void *collect() = 0;
};

// One direction of a real transform in three dimensions, in place and not normalized. It runs on
// the side queue.
class Transform {
 public:
  virtual ~Transform() = default;
  virtual void run(const Buffer &values) = 0;
};

class Runtime {
 public:
  virtual ~Runtime() = default;
  virtual const DeviceInfo &info() const = 0;
  // Null if there is no room.
  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<Mailbox> mailbox() = 0;
  virtual std::string compile(const std::string &source) = 0;
  virtual std::unique_ptr<Program> load(const std::string &binary) = 0;
  virtual void finish() = 0;

  // For `batch` meshes, one after another, with `count[0]` the fastest axis.
  virtual std::unique_ptr<Transform> transform(const int *count, int batch, std::size_t real_size,
                                               bool forward) = 0;
  // Between the first two, launches go to a side queue, which starts after what is queued so far.
  // The main queue goes on meanwhile, and waits for it at the third. Copies are never on the side.
  virtual void fork() = 0;
  virtual void leave_side() noexcept = 0;
  virtual void join() = 0;
};

struct DeviceChoice {
  int rank_on_node = 0;     // ranks take a node's devices in turn
  bool gpu_only = false;    // pass over OpenCL devices that are CPUs
};

// In the order that `auto` tries them.
inline constexpr const char *BACKENDS[] = {"cuda", "hip", "opencl"};

std::unique_ptr<Runtime> open_runtime(const std::string &backend, const DeviceChoice &choice);

// Throws unless the device builds and loads a small program.
void try_compiler(Runtime &runtime);

// Whether the kernel has a GPU driver at all. Asking is free, while starting an OpenCL platform
// can cost a tenth of a second and more memory than a small run.
bool has_gpu_driver();

}    // namespace fuse::gpu

// The entry of a module.
extern "C" __attribute__((visibility("default"))) fuse::gpu::Runtime *
fuse_open_runtime(const fuse::gpu::DeviceChoice &choice);

#endif
