#ifndef FUSE_GPU_BACKENDS_VKFFT_TRANSFORM_H
#define FUSE_GPU_BACKENDS_VKFFT_TRANSFORM_H

// A transform by VkFFT, for whichever API the module has named in VKFFT_BACKEND.

#include "gpu/runtime.h"

#include <vkFFT.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace fuse::gpu {

template <class Memory> class VkfftTransform : public Transform {
 public:
  VkfftTransform() = default;
  VkfftTransform(const VkfftTransform &) = delete;
  VkfftTransform &operator=(const VkfftTransform &) = delete;
  // VkFFT deletes a plan that it could not finish.
  ~VkfftTransform() override
  {
    if (direction) deleteVkFFT(&plan);
  }

 protected:
  // `wanted` names the device.
  void make_plan(VkFFTConfiguration &wanted, const int *count, int batch, std::size_t real_size,
                 bool forward)
  {
    bytes = 2 * real_size * (count[0] / 2 + 1) * count[1] * count[2] * batch;
    wanted.FFTdim = 3;
    std::copy_n(count, 3, wanted.size);
    wanted.numberBatches = batch;
    wanted.performR2C = 1;
    wanted.doublePrecision = real_size == sizeof(double);
    // The devices' own fast sines are too coarse.
    wanted.useLUT = 1;
    wanted.makeForwardPlanOnly = forward;
    wanted.makeInversePlanOnly = !forward;
    wanted.bufferSize = &bytes;
    check_fft(initializeVkFFT(&plan, wanted));
    direction = forward ? -1 : 1;
  }

  void append(VkFFTLaunchParams &launch, const Buffer &values)
  {
    memory = *static_cast<const Memory *>(values.handle());
    launch.buffer = &memory;
    check_fft(VkFFTAppend(&plan, direction, &launch));
  }

 private:
  static void check_fft(VkFFTResult status)
  {
    if (status != VKFFT_SUCCESS) throw std::runtime_error("VkFFT error " + std::to_string(status));
  }

  int direction = 0;
  // VkFFT keeps the addresses of these two.
  std::uint64_t bytes = 0;
  Memory memory = nullptr;
  VkFFTApplication plan{};
};

}    // namespace fuse::gpu

#endif
