#include "gpu/kernel_cache.h"

#include <sys/file.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <stdexcept>

namespace fuse::gpu {
namespace {

namespace fs = std::filesystem;

std::string digest(const std::string &text)
{
  return std::to_string(std::hash<std::string>()(text));
}

fs::path cache_folder()
{
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache && *cache) return fs::path(cache) / "fuse";
  return home && *home ? fs::path(home) / ".cache" / "fuse" : fs::path();
}

// An entry is its whole key, the binary's digest on a line, and the binary. Drivers crash on a
// damaged binary, and two keys with one file name must not be confused.
std::string read_entry(const fs::path &file, const std::string &key)
{
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  const std::size_t line_end = entry.find('\n', key.size());
  if (line_end == std::string::npos) return {};
  std::string binary = entry.substr(line_end + 1);
  return entry.compare(0, line_end, key + digest(binary)) == 0 ? binary : std::string();
}

// Renaming a finished file lets concurrent jobs share the folder.
void write_entry(const fs::path &file, const std::string &key, const std::string &binary)
{
  std::error_code ignored;
  const fs::path draft = file.string() + "." + std::to_string(std::random_device()());
  if (std::ofstream(draft, std::ios::binary) << key << digest(binary) << '\n'
                                             << binary << std::flush)
    fs::rename(draft, file, ignored);
  fs::remove(draft, ignored);
}

}    // namespace

std::unique_ptr<Program> cached_program(Runtime &runtime, const std::string &source)
{
  const std::string key = runtime.info().identity + '\n' + source;
  const fs::path folder = cache_folder(), file = folder / (digest(key) + ".kernel");
  if (folder.empty()) return runtime.load(runtime.compile(source));
  std::string binary = read_entry(file, key);
  if (binary.empty()) {
    // Of the ranks and jobs that miss at once, one compiles, and the others wait for its file.
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    const std::unique_ptr<FILE, int (*)(FILE *)> lock(
        std::fopen((file.string() + ".lock").c_str(), "we"), std::fclose);
    if (lock && flock(fileno(lock.get()), LOCK_EX) == 0) binary = read_entry(file, key);
    if (binary.empty()) {
      binary = runtime.compile(source);
      write_entry(file, key, binary);
    }
  }
  return runtime.load(binary);
}

}    // namespace fuse::gpu
