// A HIP device on the host. Its wavefronts have the lanes that the word warp=N gives, and without
// that word there is no device. Work is put off until something waits for it, so that a missing
// wait gives wrong numbers.
#include "hip_blocks.h"
#include "mock.h"

#include <fcntl.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <vector>

namespace {

struct Stream {
  std::deque<std::function<void()>> waiting;
  std::size_t done = 0;

  std::size_t end() const { return done + waiting.size(); }
  void run_to(std::size_t count)
  {
    for (; done < count; done++, waiting.pop_front()) waiting.front()();
  }
};

struct Event {
  Stream *stream = nullptr;
  std::size_t count = 0;

  void wait() const
  {
    if (stream) stream->run_to(count);
  }
};

// The first is the null stream. None is ever freed, since events point to them.
std::deque<Stream> streams(1);
std::map<const char *, std::size_t> device_memory;

Stream &stream_or_null(Stream *stream)
{
  return stream ? *stream : streams.front();
}

hipError_t enqueue(Stream *stream, std::function<void()> work)
{
  stream_or_null(stream).waiting.push_back(std::move(work));
  return hipSuccess;
}

bool on_device(const void *pointer, std::size_t bytes)
{
  const char *start = static_cast<const char *>(pointer);
  auto after = device_memory.upper_bound(start);
  if (after == device_memory.begin()) return false;
  --after;
  return start + bytes <= after->first + after->second;
}

hipError_t copy(void *to, const void *from, std::size_t bytes, hipMemcpyKind kind, Stream *stream)
{
  if (on_device(to, bytes) != (kind == hipMemcpyHostToDevice) ||
      on_device(from, bytes) != (kind == hipMemcpyDeviceToHost))
    return hipErrorInvalidValue;
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

template <class T, class Value> hipError_t give(T *to, Value value)
{
  *to = value;
  return hipSuccess;
}

}    // namespace

MOCK(int, access, const char *path, int mode)
{
  return std::strcmp(path, "/dev/kfd") == 0 ? mocked("warp") ? 0 : -1
                                            : faccessat(AT_FDCWD, path, mode, 0);
}

MOCK(hipError_t, hipInit)
{
  return mocked("warp") ? hipSuccess : hipErrorInvalidDevice;
}
MOCK(hipError_t, hipGetDeviceCount, int *count)
{
  return mocked("warp") ? give(count, 1) : hipErrorNoDevice;
}
MOCK(hipError_t, hipDeviceGet, int *device, int number)
{
  return give(device, number);
}
MOCK(hipError_t, hipSetDevice)
{
  return hipSuccess;
}
MOCK(hipError_t, hipRuntimeGetVersion, int *version)
{
  return give(version, 1);
}
MOCK(hipError_t, hipDriverGetVersion, int *version)
{
  return give(version, 1);
}
MOCK(hipError_t, hipDeviceGetStreamPriorityRange, int *lowest, int *highest)
{
  return give(lowest, *highest = 0);
}

MOCK(hipError_t, hipDeviceReset)
{
  require(false, "a reset frees the memory of all engines");
  return hipSuccess;
}

MOCK(hipError_t, hipDeviceGetName, char *name, int room)
{
  std::snprintf(name, room, "Mock %d", mocked("warp"));
  return hipSuccess;
}

MOCK(hipError_t, hipGetDeviceProperties, hipDeviceProp_t *properties)
{
  *properties = {};
  properties->warpSize = mocked("warp");
  properties->multiProcessorCount = 2;
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "gfx90a");
  return hipSuccess;
}

MOCK(hipError_t, hipDeviceGetAttribute, int *value, hipDeviceAttribute_t what)
{
  switch (what) {
    case hipDeviceAttributeWarpSize:
      return give(value, mocked("warp"));
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      return give(value, 1 << 16);
    case hipDeviceAttributeMaxGridDimX:
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ:
      return give(value, INT_MAX);
    default:
      return give(value, 1024);
  }
}

MOCK(hipError_t, hipStreamCreateWithPriority, Stream **made)
{
  return give(made, &streams.emplace_back());
}

MOCK(hipError_t, hipStreamSynchronize, Stream *stream)
{
  stream_or_null(stream).run_to(stream_or_null(stream).end());
  return hipSuccess;
}

MOCK(hipError_t, hipStreamDestroy, Stream *stream)
{
  return mock_hipStreamSynchronize(stream);
}

MOCK(hipError_t, hipDeviceSynchronize)
{
  for (Stream &stream : streams) stream.run_to(stream.end());
  return hipSuccess;
}

MOCK(hipError_t, hipEventCreateWithFlags, Event **made)
{
  return give(made, new Event);
}

MOCK(hipError_t, hipEventDestroy, Event *event)
{
  delete event;
  return hipSuccess;
}

MOCK(hipError_t, hipEventRecord, Event *event, Stream *stream)
{
  return give(event, Event{&stream_or_null(stream), stream_or_null(stream).end()});
}

MOCK(hipError_t, hipEventSynchronize, Event *event)
{
  event->wait();
  return hipSuccess;
}

MOCK(hipError_t, hipStreamWaitEvent, Stream *stream, Event *event)
{
  return enqueue(stream, [recorded = *event] { recorded.wait(); });
}

MOCK(hipError_t, hipHostMalloc, void **made, std::size_t bytes)
{
  *made = bytes >> 32 ? nullptr : std::aligned_alloc(256, bytes / 256 * 256 + 256);
  if (!*made) return hipErrorOutOfMemory;
  std::memset(*made, 0xff, bytes);
  return hipSuccess;
}

MOCK(hipError_t, hipMalloc, void **made, std::size_t bytes)
{
  const hipError_t status = mock_hipHostMalloc(made, bytes);
  if (status == hipSuccess) device_memory[static_cast<char *>(*made)] = bytes;
  return status;
}

MOCK(hipError_t, hipFree, void *memory)
{
  const hipError_t status = mock_hipDeviceSynchronize();
  device_memory.erase(static_cast<char *>(memory));
  std::free(memory);
  return status;
}

MOCK(hipError_t, hipHostFree, void *memory)
{
  return mock_hipFree(memory);
}

MOCK(hipError_t, hipMemsetAsync, void *to, int value, std::size_t bytes, Stream *stream)
{
  if (!on_device(to, bytes)) return hipErrorInvalidValue;
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}

MOCK(hipError_t, hipMemcpy, void *to, const void *from, std::size_t bytes, hipMemcpyKind kind)
{
  const hipError_t status = copy(to, from, bytes, kind, nullptr);
  return status == hipSuccess ? mock_hipStreamSynchronize(nullptr) : status;
}

MOCK(hipError_t, hipMemcpyDtoHAsync, void *to, const void *from, std::size_t bytes, Stream *stream)
{
  return copy(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

MOCK(hipError_t, hipMemcpyHtoDAsync, void *to, const void *from, std::size_t bytes, Stream *stream)
{
  return copy(to, from, bytes, hipMemcpyHostToDevice, stream);
}

MOCK(hipError_t, hipModuleLaunchKernel, const MockKernel *kernel, unsigned x, unsigned y,
     unsigned z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned, Stream *stream,
     char **arguments)
{
  if (!(x && y && z)) return hipErrorInvalidValue;
  std::vector<std::vector<char>> values(kernel->count);
  for (int n = 0; n < kernel->count; n++)
    values[n].assign(arguments[n], arguments[n] + kernel->sizes[n]);
  return enqueue(stream, [=, warp = mocked("warp")]() mutable {
    std::vector<void *> starts(values.size());
    for (std::size_t n = 0; n < values.size(); n++) starts[n] = values[n].data();
    run_grid(*kernel, starts.data(), {x, y, z}, {block_x, block_y, block_z}, warp);
  });
}
