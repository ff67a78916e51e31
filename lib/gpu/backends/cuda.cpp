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

#include <cmath>
#include <vector>

namespace fuse::gpu {
namespace {

class CudaKernel final : public Kernel {
 public:
  CudaKernel(CUfunction function, CUstream stream) : function(function), stream(stream) {}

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
  CUstream stream;
  std::vector<void *> values;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(const std::string &binary, CUstream stream) : stream(stream)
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
  CUstream stream;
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
  }

  std::unique_ptr<Mailbox> mailbox() override { return std::make_unique<CudaMailbox>(device); }

  std::string compile(const std::string &source) override
  {
    std::string log;
    return nvrtc_compile(source, capability, log);
  }

  std::unique_ptr<Program> load(const std::string &binary) override
  {
    return std::make_unique<CudaProgram>(binary, device.cq());
  }

 private:
  int capability = 0;
};

}    // namespace
}    // namespace fuse::gpu

fuse::gpu::Runtime *fuse_open_runtime(const fuse::gpu::DeviceChoice &choice)
{
  return new fuse::gpu::CudaRuntime(choice);
}
