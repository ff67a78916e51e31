#include "gpu/kernel_cache.h"

#include "disk_cache.h"

#include <stdexcept>

namespace fuse::gpu {
namespace {

constexpr const char *KIND = "kernel";

std::unique_ptr<Program> kept_program(Runtime &runtime, const std::string &key)
{
  const std::optional<std::string> binary = read_cached(KIND, key);
  try {
    return binary ? runtime.load(*binary) : nullptr;
  } catch (const std::runtime_error &) {
    // A driver can change, and refuse its old binaries, without a new version number.
    return nullptr;
  }
}

}    // namespace

std::unique_ptr<Program> cached_program(Runtime &runtime, const std::string &source)
{
  const DeviceInfo &info = runtime.info();
  const std::string key =
      info.name + '\n' + info.identity + '\n' + info.option_line() + '\n' + source;

  if (auto program = kept_program(runtime, key)) return program;
  const CacheClaim claim(KIND, key);
  if (auto program = kept_program(runtime, key)) return program;
  const std::string binary = runtime.compile(source);
  write_cached(KIND, key, binary);
  return runtime.load(binary);
}

}    // namespace fuse::gpu
