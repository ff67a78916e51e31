// Has a real OpenCL device answer as another kind would. The words are:
//   gpu          it is a GPU; otherwise it is a CPU
//   no_doubles, no_atomics, no_compiler
//   intel=N      Intel's sub-groups come only in this width
//   khronos=N    it has only Khronos's sub-groups, and its compiler chooses this width
//   narrower=N   but this one for FUSE's own kernels
//   breaks=N     from the Nth launch after this word appears, every launch and copy fails
#include "mock.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <cstring>
#include <regex>
#include <string>

#define REAL(name) \
  reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static int width_of_kernels()
{
  return mocked("narrower") ? mocked("narrower") : mocked("khronos");
}

MOCK(cl_int, clGetDeviceInfo, cl_device_id device, cl_device_info what, std::size_t room, void *to,
     std::size_t *size)
{
  const auto real = REAL(clGetDeviceInfo);
  const auto answer = [&](const void *from, std::size_t bytes) {
    if (size) *size = bytes;
    if (to && room < bytes) return CL_INVALID_VALUE;
    if (to) std::memcpy(to, from, bytes);
    return CL_SUCCESS;
  };
  const auto number = [&](auto value) { return answer(&value, sizeof value); };
  const auto text = [&](const std::string &value) {
    return answer(value.c_str(), value.size() + 1);
  };

  if (what == CL_DEVICE_TYPE)
    return number(mocked("gpu") ? cl_device_type{CL_DEVICE_TYPE_GPU} : CL_DEVICE_TYPE_CPU);
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG && mocked("no_doubles"))
    return number(cl_device_fp_config{0});
  if (what == CL_DEVICE_SUB_GROUP_SIZES_INTEL && mocked("intel"))
    return number(static_cast<std::size_t>(mocked("intel")));
  // The widths are in the name, so that the kernel cache tells the devices apart.
  if (what == CL_DEVICE_NAME)
    return text("Mock " + std::to_string(mocked("khronos") + 1000 * mocked("narrower")));
  if (what != CL_DEVICE_EXTENSIONS) return real(device, what, room, to, size);

  std::string names(1 << 16, '\0');
  const cl_int status = real(device, what, names.size(), names.data(), nullptr);
  names.resize(names.find('\0'));
  if (mocked("khronos")) names = std::regex_replace(names, std::regex("cl_(intel|nv)_\\w+"), "");
  if (mocked("no_atomics")) names = std::regex_replace(names, std::regex("cl_khr_int64_\\w+"), "");
  return status == CL_SUCCESS ? text(names) : status;
}

MOCK(cl_program, clCreateProgramWithSource, cl_context context, cl_uint, const char **texts,
     const std::size_t *, cl_int *status)
{
  std::string source = mocked("no_compiler") ? "#error unknown processor\n" : texts[0];
  if (source.find("#define SHUFFLES 4") != std::string::npos)
    source.insert(0,
                  "#define __kernel __kernel __attribute__((intel_reqd_sub_group_size(" +
                      std::to_string(width_of_kernels()) + ")))\n");
  const char *text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

// PoCL's own answer leaves out the attribute above.
MOCK(cl_int, clGetKernelSubGroupInfo, cl_kernel kernel, cl_device_id, cl_kernel_sub_group_info,
     std::size_t, const void *, std::size_t, std::size_t *width)
{
  char name[256] = "";
  const cl_int status =
      REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
  *width = std::strcmp(name, "probe") == 0 ? mocked("khronos") : width_of_kernels();
  return status;
}

static bool is_broken(int launches)
{
  static int count = 0;
  count = mocked("breaks") ? count + launches : 0;
  return count && count >= mocked("breaks");
}

MOCK(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint axes,
     const std::size_t *offset, const std::size_t *size, const std::size_t *group, cl_uint waits,
     const cl_event *awaited, cl_event *done)
{
  if (is_broken(1)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, size, group, waits, awaited,
                                      done);
}

MOCK(cl_int, clEnqueueReadBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocks,
     std::size_t offset, std::size_t bytes, void *to, cl_uint waits, const cl_event *awaited,
     cl_event *done)
{
  if (is_broken(0)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, to, waits, awaited, done);
}
