// The CUDA module.
#define UCL_NO_EXIT

#include <nvd_macros.h>

#include <stdexcept>
#include <string>

namespace {
void check(CUresult status, const char *call)
{
  if (status == CUDA_SUCCESS) return;
  const char *text = "unknown error";
  cuGetErrorString(status, &text);
  throw std::runtime_error(std::string("CUDA: ") + (text ? text : "unknown error") + " in " + call);
}
}    // namespace

// Geryon would abort, or carry on.
#undef CU_SAFE_CALL_NS
#undef UCL_GERYON_EXIT
#define CU_SAFE_CALL_NS(call) check(call, #call)
#define UCL_GERYON_EXIT check(CUDA_ERROR_UNKNOWN, __func__)

#include <nvd_device.h>
#include <nvd_mat.h>

namespace ucl = ucl_cudadr;

namespace fuse::gpu::api {
using Status = CUresult;
using Address = CUdeviceptr;
using Event = CUevent;
using Function = CUfunction;
using Module = CUmodule;
using Stream = CUstream;
constexpr const char *NAME = "CUDA";
constexpr unsigned UNTIMED = CU_EVENT_DISABLE_TIMING, NON_BLOCKING = CU_STREAM_NON_BLOCKING;
constexpr auto load_module = cuModuleLoadData;
constexpr auto unload_module = cuModuleUnload;
constexpr auto get_function = cuModuleGetFunction;
constexpr auto launch_kernel = cuLaunchKernel;
constexpr auto copy_to_host = cuMemcpyDtoHAsync;
constexpr auto copy_to_device = cuMemcpyHtoDAsync;
constexpr auto create_event = cuEventCreate;
constexpr auto destroy_event = cuEventDestroy;
constexpr auto record_event = cuEventRecord;
constexpr auto wait_for_event = cuEventSynchronize;
constexpr auto get_priorities = cuCtxGetStreamPriorityRange;
constexpr auto create_stream = cuStreamCreateWithPriority;
constexpr auto destroy_stream = cuStreamDestroy;
constexpr auto queue_wait = cuStreamWaitEvent;
}    // namespace fuse::gpu::api

#include "gpu/backends/nvrtc_compile.h"
#include "gpu/backends/stream_runtime.h"

#include <cufft.h>

#include <cmath>

namespace fuse::gpu {
namespace {

class CudaTransform final : public Transform {
 public:
  CudaTransform(const int *count, int batch, bool in_float, bool forward, CUstream stream) :
      type(in_float ? (forward ? CUFFT_R2C : CUFFT_C2R) : (forward ? CUFFT_D2Z : CUFFT_Z2D))
  {
    int sizes[] = {count[2], count[1], count[0]};
    int waves[] = {count[2], count[1], count[0] / 2 + 1},
        points[] = {count[2], count[1], 2 * waves[2]};
    int *in = forward ? points : waves, *out = forward ? waves : points;
    check_fft(cufftPlanMany(&plan, 3, sizes, in, 1, in[0] * in[1] * in[2], out, 1,
                            out[0] * out[1] * out[2], type, batch));
    check_fft(cufftSetStream(plan, stream));
  }
  CudaTransform(const CudaTransform &) = delete;
  CudaTransform &operator=(const CudaTransform &) = delete;
  ~CudaTransform() override { cufftDestroy(plan); }

  void run(const Buffer &values) override
  {
    void *const at = *static_cast<void *const *>(values.handle());
    if (type == CUFFT_R2C) execute(cufftExecR2C, at);
    if (type == CUFFT_C2R) execute(cufftExecC2R, at);
    if (type == CUFFT_D2Z) execute(cufftExecD2Z, at);
    if (type == CUFFT_Z2D) execute(cufftExecZ2D, at);
  }

 private:
  static void check_fft(cufftResult status)
  {
    if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(status));
  }
  template <class In, class Out>
  void execute(cufftResult (*call)(cufftHandle, In *, Out *), void *at)
  {
    check_fft(call(plan, static_cast<In *>(at), static_cast<Out *>(at)));
  }

  const cufftType type;
  cufftHandle plan = 0;
};

class CudaRuntime final : public StreamRuntime {
 public:
  explicit CudaRuntime(const DeviceChoice &choice)
  {
    const int number = number_for(choice);
    // When Geryon closes a device, it goes back to the context that it found. That has to be this
    // one, since another engine may live on. It is kept for the process, as making it is slow.
    CUdevice handle = 0;
    CUcontext primary = nullptr;
    CU_SAFE_CALL(cuDeviceGet(&handle, number));
    CU_SAFE_CALL(cuDevicePrimaryCtxRetain(&primary, handle));
    CU_SAFE_CALL(cuCtxSetCurrent(primary));
    open(number);
    int driver = 0;
    CU_SAFE_CALL(cuDriverGetVersion(&driver));
    facts.identity = nvrtc_version() + ", driver " + std::to_string(driver);
    facts.options = nvrtc_options(static_cast<int>(std::lround(10.0 * device.arch())));
    facts.shuffles = Shuffles::Cuda;
    facts.warp = 32;
    facts.writes_mailboxes = true;
  }

  std::string compile(const std::string &source) override
  {
    std::string log;
    return nvrtc_compile(source, facts.options, log);
  }

  std::unique_ptr<Transform> transform(const int *count, int batch, std::size_t real_size,
                                       bool forward) override
  {
    return std::make_unique<CudaTransform>(count, batch, real_size == sizeof(float), forward,
                                           side.get());
  }
};

}    // namespace
}    // namespace fuse::gpu

fuse::gpu::Runtime *fuse_open_runtime(const fuse::gpu::DeviceChoice &choice)
{
  return new fuse::gpu::CudaRuntime(choice);
}
