// The HIP module, for AMD's GPUs.
#define UCL_NO_EXIT

#include <hip_macros.h>

#include <stdexcept>
#include <string>

namespace {
void check(hipError_t status, const char *call)
{
  if (status != hipSuccess)
    throw std::runtime_error(std::string("HIP: ") + hipGetErrorString(status) + " in " + call);
}
}    // namespace

// Geryon would abort, or carry on.
#undef CU_SAFE_CALL_NS
#undef UCL_GERYON_EXIT
#define CU_SAFE_CALL_NS(call) check(call, #call)
#define UCL_GERYON_EXIT check(hipErrorUnknown, __func__)

// On closing a device it would also free all that the process has there, other engines' included.
#define hipDeviceReset() hipSuccess
#include <hip_device.h>
#undef hipDeviceReset
#include <hip_mat.h>

namespace ucl = ucl_hip;

namespace fuse::gpu::api {
using Status = hipError_t;
using Address = hipDeviceptr_t;
using Event = hipEvent_t;
using Function = hipFunction_t;
using Module = hipModule_t;
using Stream = hipStream_t;
constexpr const char *NAME = "HIP";
constexpr unsigned UNTIMED = hipEventDisableTiming, NON_BLOCKING = hipStreamNonBlocking;
constexpr auto load_module = hipModuleLoadData;
constexpr auto unload_module = hipModuleUnload;
constexpr auto get_function = hipModuleGetFunction;
constexpr auto launch_kernel = hipModuleLaunchKernel;
constexpr auto copy_to_host = hipMemcpyDtoHAsync;
constexpr auto copy_to_device = hipMemcpyHtoDAsync;
constexpr auto create_event = hipEventCreateWithFlags;
constexpr auto destroy_event = hipEventDestroy;
constexpr auto record_event = hipEventRecord;
constexpr auto wait_for_event = hipEventSynchronize;
constexpr auto get_priorities = hipDeviceGetStreamPriorityRange;
constexpr auto create_stream = hipStreamCreateWithPriority;
constexpr auto destroy_stream = hipStreamDestroy;
constexpr auto queue_wait = hipStreamWaitEvent;
}    // namespace fuse::gpu::api

#include "gpu/backends/hiprtc_compile.h"
#include "gpu/backends/llvm_clash.h"
#include "gpu/backends/stream_runtime.h"

#define VKFFT_BACKEND 2
#include "gpu/backends/vkfft_transform.h"

#include <unistd.h>

namespace fuse::gpu {
namespace {

class HipTransform final : public VkfftTransform<void *> {
 public:
  HipTransform(int number, hipStream_t side, const int *count, int batch, std::size_t real_size,
               bool forward) : stream(side)
  {
    CU_SAFE_CALL(hipDeviceGet(&device, number));
    VkFFTConfiguration wanted{};
    wanted.device = &device;
    wanted.stream = &stream;
    wanted.num_streams = 1;
    make_plan(wanted, count, batch, real_size, forward);
  }

  void run(const Buffer &values) override
  {
    VkFFTLaunchParams launch{};
    append(launch, values);
  }

 private:
  // VkFFT keeps their addresses.
  hipDevice_t device = 0;
  hipStream_t stream;
};

class HipRuntime final : public StreamRuntime {
 public:
  explicit HipRuntime(const DeviceChoice &choice)
  {
    open(number_for(choice));
    hipDeviceProp_t properties{};
    int runtime = 0, driver = 0;
    CU_SAFE_CALL(hipGetDeviceProperties(&properties, device.device_num()));
    CU_SAFE_CALL(hipRuntimeGetVersion(&runtime));
    CU_SAFE_CALL(hipDriverGetVersion(&driver));
    // Some drivers leave the name empty.
    if (facts.name.empty()) facts.name = properties.gcnArchName;
    facts.identity = "HIP " + std::to_string(runtime) + ", driver " + std::to_string(driver);
    facts.options = hiprtc_options(properties.gcnArchName);
    facts.shuffles = Shuffles::Hip;
    facts.warp = properties.warpSize;
  }

  std::string compile(const std::string &source) override
  {
    return hiprtc_compile(source, facts.options);
  }

  std::unique_ptr<Transform> transform(const int *count, int batch, std::size_t real_size,
                                       bool forward) override
  {
    return std::make_unique<HipTransform>(device.device_num(), side.get(), count, batch, real_size,
                                          forward);
  }
};

}    // namespace
}    // namespace fuse::gpu

fuse::gpu::Runtime *fuse_open_runtime(const fuse::gpu::DeviceChoice &choice)
{
  constexpr bool MAY_CLASH = HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR == 2;
  if (MAY_CLASH && fuse::gpu::has_debians_clang() && access("/dev/kfd", F_OK) == 0)
    throw std::runtime_error("HIP 5.2 cannot start beside an OpenCL driver; if MPI has loaded "
                             "that, set HWLOC_COMPONENTS=-opencl");
  // Without one, Geryon would fail in hipInit() with "invalid device".
  int count = 0;
  if (hipGetDeviceCount(&count) == hipErrorNoDevice)
    throw std::runtime_error("no HIP device was found");
  return new fuse::gpu::HipRuntime(choice);
}
