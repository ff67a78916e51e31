// The CUDA module. Geryon finds the device and moves the data. Programs are handled here, because
// Geryon neither compiles nor unloads them.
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

#include "gpu/backends/geryon_runtime.h"
#include "gpu/backends/nvrtc_compile.h"

#include <cufft.h>

#include <cmath>
#include <utility>
#include <vector>

namespace fuse::gpu {
namespace {

class CudaKernel final : public Kernel {
 public:
  CudaKernel(CUfunction function, const CUstream &stream) : function(function), stream(stream) {}

  void launch(std::size_t blocks, int block_size,
              std::initializer_list<Argument> arguments) override
  {
    values.clear();
    for (const Argument &argument : arguments) values.push_back(const_cast<void *>(argument.value));
    CU_SAFE_CALL(cuLaunchKernel(function, blocks, 1, 1, block_size, 1, 1, 0, stream, values.data(),
                                nullptr));
  }

 private:
  CUfunction function;
  const CUstream &stream;    // the runtime's current one
  std::vector<void *> values;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(const std::string &binary, const CUstream &stream) : stream(stream)
  {
    CU_SAFE_CALL(cuModuleLoadData(&module, binary.c_str()));
  }
  CudaProgram(const CudaProgram &) = delete;
  CudaProgram &operator=(const CudaProgram &) = delete;
  ~CudaProgram() override { cuModuleUnload(module); }

  std::unique_ptr<Kernel> kernel(const std::string &name) override
  {
    CUfunction function = nullptr;
    CU_SAFE_CALL(cuModuleGetFunction(&function, module, name.c_str()));
    return std::make_unique<CudaKernel>(function, stream);
  }

 private:
  CUmodule module = nullptr;
  const CUstream &stream;    // the runtime's current one
};

class CudaMailbox final : public GeryonMailbox {
 public:
  explicit CudaMailbox(ucl::UCL_Device &device) : GeryonMailbox(device)
  {
    CU_SAFE_CALL(cuEventCreate(&arrived, CU_EVENT_DISABLE_TIMING));
  }
  CudaMailbox(const CudaMailbox &) = delete;
  CudaMailbox &operator=(const CudaMailbox &) = delete;
  ~CudaMailbox() override { cuEventDestroy(arrived); }

  void post(const Buffer &from, std::size_t bytes) override
  {
    if (bytes)
      CU_SAFE_CALL(cuMemcpyDtoHAsync(room_for(bytes), address_of(from), bytes, device.cq()));
    CU_SAFE_CALL(cuEventRecord(arrived, device.cq()));
  }

  void send(const Buffer &to, std::size_t bytes) override
  {
    if (bytes) CU_SAFE_CALL(cuMemcpyHtoDAsync(address_of(to), memory.begin(), bytes, device.cq()));
  }

  const void *collect() override
  {
    CU_SAFE_CALL(cuEventSynchronize(arrived));
    return room_for(0);
  }

 private:
  static CUdeviceptr address_of(const Buffer &buffer)
  {
    return *static_cast<const CUdeviceptr *>(buffer.handle());
  }

  CUevent arrived = nullptr;
};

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

class CudaRuntime final : public GeryonRuntime {
 public:
  explicit CudaRuntime(const DeviceChoice &choice)
  {
    if (device.num_devices() == 0) throw std::runtime_error("no CUDA device was found");
    const int number = choice.rank_on_node % device.num_devices();
    // When Geryon closes a device, it goes back to the context that it found. That has to be this
    // one, since another engine may live on. It is kept for the process, as making it is slow.
    CUdevice handle = 0;
    CUcontext primary = nullptr;
    CU_SAFE_CALL(cuDeviceGet(&handle, number));
    CU_SAFE_CALL(cuDevicePrimaryCtxRetain(&primary, handle));
    CU_SAFE_CALL(cuCtxSetCurrent(primary));
    select(number);
    capability = static_cast<int>(std::lround(10.0 * device.arch()));
    facts.identity = nvrtc_version() + " sm_" + std::to_string(capability);
    facts.shuffles = Shuffles::Cuda;

    // Geryon's streams wait for its main one. The side's short kernels go ahead of the pair kernel.
    int lowest = 0, highest = 0;
    CUevent event = nullptr;
    CU_SAFE_CALL(cuCtxGetStreamPriorityRange(&lowest, &highest));
    CU_SAFE_CALL(cuStreamCreateWithPriority(&current, CU_STREAM_NON_BLOCKING, highest));
    side.reset(std::exchange(current, device.cq()));
    CU_SAFE_CALL(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    reached.reset(event);
  }

  std::unique_ptr<Mailbox> mailbox() override { return std::make_unique<CudaMailbox>(device); }

  std::string compile(const std::string &source) override
  {
    std::string log;
    return nvrtc_compile(source, capability, log);
  }

  std::unique_ptr<Program> load(const std::string &binary) override
  {
    return std::make_unique<CudaProgram>(binary, current);
  }

  std::unique_ptr<Transform> transform(const int *count, int batch, std::size_t real_size,
                                       bool forward) override
  {
    return std::make_unique<CudaTransform>(count, batch, real_size == sizeof(float), forward,
                                           side.get());
  }
  void fork() override
  {
    wait_for(device.cq(), side.get());
    current = side.get();
  }
  void leave_side() noexcept override { current = device.cq(); }
  void join() override { wait_for(side.get(), device.cq()); }

 private:
  void wait_for(CUstream first, CUstream then)
  {
    CU_SAFE_CALL(cuEventRecord(reached.get(), first));
    CU_SAFE_CALL(cuStreamWaitEvent(then, reached.get(), 0));
  }

  int capability = 0;
  CUstream current = nullptr;
  std::unique_ptr<CUstream_st, CUresult (*)(CUstream)> side{nullptr, cuStreamDestroy};
  std::unique_ptr<CUevent_st, CUresult (*)(CUevent)> reached{nullptr, cuEventDestroy};
};

}    // namespace
}    // namespace fuse::gpu

fuse::gpu::Runtime *fuse_open_runtime(const fuse::gpu::DeviceChoice &choice)
{
  return new fuse::gpu::CudaRuntime(choice);
}
