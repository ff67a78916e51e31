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
#include "gpu/backends/llvm_clash.h"

#define VKFFT_BACKEND 3
#include "gpu/backends/vkfft_transform.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>
#include <vector>

namespace fuse::gpu {
namespace {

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
  OpenCLKernel(Owned<cl_kernel> kernel, const cl_command_queue &queue) :
      kernel(std::move(kernel)), queue(queue)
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
    return std::make_unique<OpenCLKernel>(create(name), queue);
  }

  int common_warp(int wanted, std::size_t block_size) override
  {
    std::istringstream names(text_of([&](auto... rest) {
      return clGetProgramInfo(program.get(), CL_PROGRAM_KERNEL_NAMES, rest...);
    }));
    for (std::string name; std::getline(names, name, ';');) {
      std::size_t width = 0;
      CL_SAFE_CALL(clGetKernelSubGroupInfo(
          create(name).get(), nullptr, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof block_size,
          &block_size, sizeof width, &width, nullptr));
      wanted = width ? std::gcd(wanted, static_cast<int>(width)) : 1;
    }
    return wanted;
  }

 private:
  Owned<cl_kernel> create(const std::string &name)
  {
    cl_int status;
    cl_kernel made = clCreateKernel(program.get(), name.c_str(), &status);
    check(status, "clCreateKernel");
    return {made, clReleaseKernel};
  }

  Owned<cl_program> program;
  const cl_command_queue &queue;    // the runtime's current one
};

class OpenCLMailbox final : public GeryonMailbox {
 public:
  using GeryonMailbox::GeryonMailbox;
  OpenCLMailbox(const OpenCLMailbox &) = delete;
  OpenCLMailbox &operator=(const OpenCLMailbox &) = delete;
  // A copy may still be using the memory.
  ~OpenCLMailbox() override
  {
    unmap();
    clFinish(device.cq());
  }

  void *room_for(std::size_t bytes) override
  {
    if (bytes >= memory.cols()) unmap();
    return GeryonMailbox::room_for(bytes);
  }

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
  // Geryon releases the buffer while it is mapped, and a driver may then keep it for good.
  void unmap()
  {
    if (memory.cols())
      clEnqueueUnmapMemObject(device.cq(), memory.cbegin(), memory.begin(), 0, nullptr, nullptr);
  }

  static cl_mem name_of(const Buffer &buffer)
  {
    return *static_cast<const cl_mem *>(buffer.handle());
  }

  Owned<cl_event> arrived{nullptr, clReleaseEvent};
};

constexpr int SIDE_QUEUE = 1, WIDEST_WARP = 64;
constexpr const char *PROBE = "__kernel void probe(__global int *out) { out[get_global_id(0)] = "
                              "sub_group_shuffle_xor(*out, 1); }";

class OpenCLTransform final : public VkfftTransform<cl_mem> {
 public:
  OpenCLTransform(ucl::UCL_Device &device, const int *count, int batch, std::size_t real_size,
                  bool forward) : device(device)
  {
    VkFFTConfiguration wanted{};
    wanted.device = &device.cl_device();
    wanted.context = &device.context();
    make_plan(wanted, count, batch, real_size, forward);
  }

  void run(const Buffer &values) override
  {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &device.cq(SIDE_QUEUE);
    append(launch, values);
    CL_SAFE_CALL(clFlush(device.cq(SIDE_QUEUE)));
  }

 private:
  ucl::UCL_Device &device;
};

class OpenCLRuntime final : public GeryonRuntime {
 public:
  explicit OpenCLRuntime(const DeviceChoice &choice)
  {
    const auto [platform, number] = choose(choice);
    device.set_platform(platform);
    select(number);
    if (!has("cl_khr_int64_base_atomics"))
      throw std::runtime_error(facts.name + " has no 64-bit atomics");
    device.push_command_queue();
    current = device.cq();

    facts.identity = device.platform_name() + ", " + ask(CL_DEVICE_VERSION) + ", driver " +
        ask(CL_DRIVER_VERSION);
    facts.options = {"-w"};
    find_shuffles();
  }

  OpenCLRuntime(const OpenCLRuntime &) = delete;
  OpenCLRuntime &operator=(const OpenCLRuntime &) = delete;
  // Geryon releases only one of two queues, and the other would keep the context.
  ~OpenCLRuntime() override
  {
    try {
      device.pop_command_queue();
    } catch (const std::runtime_error &) {    // NOLINT(bugprone-empty-catch)
      // A device that has failed has been reported.
    }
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

  // The numbers of a platform and of a device on it.
  std::pair<int, int> choose(const DeviceChoice &choice)
  {
    std::vector<std::pair<int, int>> gpus, others;
    std::string unfit;
    for (int platform = 0; platform < device.num_platforms(); platform++) {
      device.set_platform(platform);
      for (int n = 0; n < device.num_devices(); n++) {
        const bool is_gpu = device.device_type(n) == UCL_GPU;
        const char *flaw = !device.double_precision(n)
            ? " has no double precision, which mixed precision needs too"
            : choice.gpu_only && !is_gpu ? " is not a GPU"
                                         : nullptr;
        if (flaw)
          unfit += (unfit.empty() ? "" : ", and ") + device.name(n) + flaw;
        else
          (is_gpu ? gpus : others).emplace_back(platform, n);
      }
    }
    const auto &usable = gpus.empty() ? others : gpus;
    if (usable.empty())
      throw std::runtime_error(unfit.empty() ? "no OpenCL device was found"
                                             : "no OpenCL device is fit: " + unfit);
    return usable[choice.rank_on_node % usable.size()];
  }

  // The widest that a kernel can ask for, or else 0.
  int intel_width()
  {
    if (!has("cl_intel_subgroups") || !has("cl_intel_required_subgroup_size")) return 0;
    std::size_t bytes = 0;
    CL_SAFE_CALL(
        clGetDeviceInfo(device.cl_device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, nullptr, &bytes));
    std::vector<std::size_t> widths(bytes / sizeof(std::size_t));
    CL_SAFE_CALL(clGetDeviceInfo(device.cl_device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes,
                                 widths.data(), nullptr));
    for (int width = WIDEST_WARP; width > 1; width /= 2)
      if (std::ranges::contains(widths, width)) return width;
    return 0;
  }

  void find_shuffles()
  {
    const int version = device.cl_device_version();
    if (has("cl_nv_device_attribute_query")) {
      facts.shuffles = Shuffles::NvidiaOpenCL;
      facts.warp = 32;
    } else if (const int width = intel_width()) {
      facts.shuffles = Shuffles::IntelSubGroups;
      facts.warp = width;
    } else if (has("cl_khr_subgroup_shuffle") && version >= 210) {
      facts.shuffles = Shuffles::KhronosSubGroups;
      // The default, OpenCL C 1.2, has no sub-groups.
      facts.options.emplace_back(version >= 300 ? "-cl-std=CL3.0" : "-cl-std=CL2.0");
      // Only a kernel can be asked for their width.
      facts.warp = load(compile(PROBE))->common_warp(WIDEST_WARP, WIDEST_WARP);
    }
  }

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

  bool has(const std::string &extension)
  {
    return (' ' + ask(CL_DEVICE_EXTENSIONS) + ' ').find(' ' + extension + ' ') != std::string::npos;
  }

  Owned<cl_program> build(cl_program made, const cl_int &status)
  {
    check(status, "clCreateProgram");
    Owned<cl_program> program(made, clReleaseProgram);
    if (clBuildProgram(made, 1, &device.cl_device(), facts.option_line().c_str(), nullptr,
                       nullptr) != CL_SUCCESS)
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
  if (fuse::gpu::has_debians_hip_compiler())
    throw std::runtime_error("OpenCL cannot start in a process that has used HIP 5.2");
  return new fuse::gpu::OpenCLRuntime(choice);
}
