// The OpenCL module. Geryon finds the device and moves the data. Programs are handled here,
// because Geryon can neither save nor load a compiled one.
#define UCL_NO_EXIT
#define GERYON_NO_OCL_MARKERS
// A CPU device must not alias host memory, or tests on it would pass with a copy missing.
#define GERYON_FORCE_SHARED_MAIN_MEM_OFF

#include <ocl_macros.h>

#include <stdexcept>
#include <string>

namespace {
void check(cl_int status, const char *call)
{
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " in " + call);
}
}    // namespace

// Geryon would abort, or carry on.
#undef CL_SAFE_CALL
#undef CL_CHECK_ERR
#undef UCL_GERYON_EXIT
#define CL_SAFE_CALL(call) check(call, #call)
#define CL_CHECK_ERR(status) check(status, __func__)
#define UCL_GERYON_EXIT check(CL_INVALID_OPERATION, __func__)

#include <ocl_device.h>
#include <ocl_mat.h>

namespace ucl = ucl_opencl;

#include "gpu/backends/geryon_runtime.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

namespace fuse::gpu {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// The text that an OpenCL query returns; `ask` takes the size, the buffer and the size's address.
template <class Ask> std::string text_of(Ask ask)
{
  std::size_t size = 0;
  check(ask(0, nullptr, &size), "a query");
  std::vector<char> text(size + 1);
  check(ask(size, text.data(), nullptr), "a query");
  return text.data();
}

class OpenCLKernel final : public Kernel {
 public:
  OpenCLKernel(cl_kernel kernel, const cl_command_queue &queue) :
      kernel(kernel, clReleaseKernel), queue(queue)
  {
  }

  void launch(std::size_t blocks, int block_size,
              std::initializer_list<Argument> arguments) override
  {
    cl_uint n = 0;
    for (const Argument &argument : arguments)
      CL_SAFE_CALL(clSetKernelArg(kernel.get(), n++, argument.bytes, argument.value));
    const std::size_t local = block_size, global = blocks * local;
    CL_SAFE_CALL(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &global, &local, 0,
                                        nullptr, nullptr));
    CL_SAFE_CALL(clFlush(queue));
  }

 private:
  Owned<cl_kernel> kernel;
  const cl_command_queue &queue;    // the runtime's current one
};

class OpenCLProgram final : public Program {
 public:
  OpenCLProgram(Owned<cl_program> program, const cl_command_queue &queue) :
      program(std::move(program)), queue(queue)
  {
  }

  std::unique_ptr<Kernel> kernel(const std::string &name) override
  {
    cl_int status;
    cl_kernel made = clCreateKernel(program.get(), name.c_str(), &status);
    check(status, "clCreateKernel");
    return std::make_unique<OpenCLKernel>(made, queue);
  }

 private:
  Owned<cl_program> program;
  const cl_command_queue &queue;    // the runtime's current one
};

class OpenCLMailbox final : public GeryonMailbox {
 public:
  using GeryonMailbox::GeryonMailbox;
  OpenCLMailbox(const OpenCLMailbox &) = delete;
  OpenCLMailbox &operator=(const OpenCLMailbox &) = delete;
  // A copy may still be using the memory.
  ~OpenCLMailbox() override { clFinish(device.cq()); }

  void post(const Buffer &from, std::size_t bytes) override
  {
    cl_event event = nullptr;
    if (bytes)
      CL_SAFE_CALL(clEnqueueReadBuffer(device.cq(), name_of(from), CL_FALSE, 0, bytes,
                                       room_for(bytes), 0, nullptr, &event));
    else
      CL_SAFE_CALL(clEnqueueMarkerWithWaitList(device.cq(), 0, nullptr, &event));
    arrived.reset(event);
  }

  void send(const Buffer &to, std::size_t bytes) override
  {
    if (bytes)
      CL_SAFE_CALL(clEnqueueWriteBuffer(device.cq(), name_of(to), CL_FALSE, 0, bytes,
                                        memory.begin(), 0, nullptr, nullptr));
  }

  const void *collect() override
  {
    cl_event event = arrived.get();
    CL_SAFE_CALL(clWaitForEvents(1, &event));
    return room_for(0);
  }

 private:
  static cl_mem name_of(const Buffer &buffer)
  {
    return *static_cast<const cl_mem *>(buffer.handle());
  }

  Owned<cl_event> arrived{nullptr, clReleaseEvent};
};

constexpr int SIDE_QUEUE = 1;

class OpenCLTransform final : public Transform {
 public:
  OpenCLTransform(ucl::UCL_Device &device, const int *count, int batch, std::size_t real_size,
                  bool forward) :
      device(device),
      direction(forward ? -1 : 1),
      bytes(2 * real_size * (count[0] / 2 + 1) * count[1] * count[2] * batch)
  {
    VkFFTConfiguration wanted{};
    wanted.FFTdim = 3;
    std::copy_n(count, 3, wanted.size);
    wanted.numberBatches = batch;
    wanted.performR2C = 1;
    wanted.doublePrecision = real_size == sizeof(double);
    // The devices' own fast sines are too coarse.
    wanted.useLUT = 1;
    wanted.makeForwardPlanOnly = forward;
    wanted.makeInversePlanOnly = !forward;
    wanted.device = &device.cl_device();
    wanted.context = &device.context();
    wanted.bufferSize = &bytes;
    check_fft(initializeVkFFT(&plan, wanted));
  }
  OpenCLTransform(const OpenCLTransform &) = delete;
  OpenCLTransform &operator=(const OpenCLTransform &) = delete;
  ~OpenCLTransform() override { deleteVkFFT(&plan); }

  void run(const Buffer &values) override
  {
    memory = *static_cast<const cl_mem *>(values.handle());
    VkFFTLaunchParams launch{};
    launch.commandQueue = &device.cq(SIDE_QUEUE);
    launch.buffer = &memory;
    check_fft(VkFFTAppend(&plan, direction, &launch));
    CL_SAFE_CALL(clFlush(device.cq(SIDE_QUEUE)));
  }

 private:
  static void check_fft(VkFFTResult status)
  {
    if (status != VKFFT_SUCCESS) throw std::runtime_error("VkFFT error " + std::to_string(status));
  }

  ucl::UCL_Device &device;
  const int direction;
  // VkFFT keeps the addresses of these two.
  std::uint64_t bytes;
  cl_mem memory = nullptr;
  VkFFTApplication plan{};
};

class OpenCLRuntime final : public GeryonRuntime {
 public:
  explicit OpenCLRuntime(const DeviceChoice &choice)
  {
    std::vector<std::pair<int, int>> gpus, others;
    for (int platform = 0; platform < device.num_platforms(); platform++) {
      device.set_platform(platform);
      for (int n = 0; n < device.num_devices(); n++)
        if (device.double_precision(n))
          (device.device_type(n) == UCL_GPU ? gpus : others).emplace_back(platform, n);
    }
    const auto &usable = gpus.empty() && !choice.gpu_only ? others : gpus;
    if (usable.empty())
      throw std::runtime_error("no OpenCL device with double precision was found");
    const auto [platform, number] = usable[choice.rank_on_node % usable.size()];
    device.set_platform(platform);
    select(number);
    device.push_command_queue();
    current = device.cq();

    facts.identity = device.platform_name() + " " + facts.name + " " + ask(CL_DRIVER_VERSION);
    const std::string extensions = ask(CL_DEVICE_EXTENSIONS);
    const auto has = [&](const char *name) { return extensions.find(name) != std::string::npos; };
    if (has("cl_nv_device_attribute_query"))
      facts.shuffles = Shuffles::NvidiaOpenCL;
    else if (has("cl_intel_required_subgroup_size") && has("cl_intel_subgroups"))
      facts.shuffles = Shuffles::SubGroups;
  }

  std::unique_ptr<Mailbox> mailbox() override { return std::make_unique<OpenCLMailbox>(device); }

  std::string compile(const std::string &source) override
  {
    const char *text = source.c_str();
    cl_int status;
    const auto program =
        build(clCreateProgramWithSource(device.context(), 1, &text, nullptr, &status), status);
    std::size_t size = 0;
    CL_SAFE_CALL(
        clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char *start = binary.data();
    CL_SAFE_CALL(
        clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    return binary;
  }

  std::unique_ptr<Program> load(const std::string &binary) override
  {
    const std::size_t size = binary.size();
    const auto *start = reinterpret_cast<const unsigned char *>(binary.data());
    cl_int status;
    cl_program program = clCreateProgramWithBinary(device.context(), 1, &device.cl_device(), &size,
                                                   &start, nullptr, &status);
    return std::make_unique<OpenCLProgram>(build(program, status), current);
  }

  std::unique_ptr<Transform> transform(const int *count, int batch, std::size_t real_size,
                                       bool forward) override
  {
    return std::make_unique<OpenCLTransform>(device, count, batch, real_size, forward);
  }
  void fork() override
  {
    wait_for(device.cq(), device.cq(SIDE_QUEUE));
    current = device.cq(SIDE_QUEUE);
  }
  void leave_side() noexcept override { current = device.cq(); }
  void join() override { wait_for(device.cq(SIDE_QUEUE), device.cq()); }

 private:
  cl_command_queue current = nullptr;

  static void wait_for(cl_command_queue first, cl_command_queue then)
  {
    cl_event reached = nullptr;
    CL_SAFE_CALL(clEnqueueMarkerWithWaitList(first, 0, nullptr, &reached));
    const Owned<cl_event> owner(reached, clReleaseEvent);
    CL_SAFE_CALL(clFlush(first));
    CL_SAFE_CALL(clEnqueueBarrierWithWaitList(then, 1, &reached, nullptr));
  }

  std::string ask(cl_device_info what)
  {
    return text_of(
        [&](auto... rest) { return clGetDeviceInfo(device.cl_device(), what, rest...); });
  }

  Owned<cl_program> build(cl_program made, const cl_int &status)
  {
    check(status, "clCreateProgram");
    Owned<cl_program> program(made, clReleaseProgram);
    if (clBuildProgram(made, 1, &device.cl_device(), "-w", nullptr, nullptr) != CL_SUCCESS)
      throw std::runtime_error("a kernel failed to compile:\n" + text_of([&](auto... rest) {
                                 return clGetProgramBuildInfo(made, device.cl_device(),
                                                              CL_PROGRAM_BUILD_LOG, rest...);
                               }));
    return program;
  }
};

}    // namespace
}    // namespace fuse::gpu

fuse::gpu::Runtime *fuse_open_runtime(const fuse::gpu::DeviceChoice &choice)
{
  return new fuse::gpu::OpenCLRuntime(choice);
}
