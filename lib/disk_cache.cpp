#include "disk_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <thread>

namespace fuse {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<FILE, int (*)(FILE *)>;

// A link or a pipe in the place of a file is damage, and is neither followed nor waited for.
constexpr int PLAIN_FILE = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

std::string digest(std::string_view text)
{
  return std::to_string(std::hash<std::string_view>()(text));
}

// Empty if the user has no home.
std::string path_of(const std::string &kind, const std::string &key)
{
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  const std::string name = "/fuse/" + digest(key) + "." + kind;
  if (cache && *cache) return cache + name;
  return home && *home ? home + ("/.cache" + name) : std::string();
}

void make_folder_for(const fs::path &file)
{
  std::error_code ignored;
  fs::create_directories(file.parent_path().parent_path(), ignored);
  mkdir(file.parent_path().c_str(), S_IRWXU);
}

// An entry is this, and then the value. Drivers crash on a damaged binary, and two keys with one
// file name must not be confused.
std::string head_of(const std::string &key, std::string_view value)
{
  return std::to_string(value.size()) + ' ' + digest(value) + '\n' + key;
}

File stream_of(int descriptor, const char *mode)
{
  File file(descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose);
  if (!file && descriptor >= 0) close(descriptor);
  return file;
}

}    // namespace

std::optional<std::string> read_cached(const std::string &kind, const std::string &key)
{
  constexpr off_t LARGEST_ENTRY = off_t{1} << 28;
  const File file = stream_of(open(path_of(kind, key).c_str(), O_RDONLY | PLAIN_FILE), "r");
  // Values can be machine code, so those of other users are not taken.
  struct stat about;
  if (!file || fstat(fileno(file.get()), &about) != 0 || !S_ISREG(about.st_mode) ||
      about.st_uid != geteuid() || about.st_size > LARGEST_ENTRY)
    return {};
  std::string entry(about.st_size, '\0');
  entry.resize(std::fread(entry.data(), 1, entry.size(), file.get()));
  const std::size_t start = entry.find('\n') + 1 + key.size();
  if (start > entry.size()) return {};
  std::string value = entry.substr(start);
  if (entry.compare(0, start, head_of(key, value)) != 0) return {};
  return value;
}

// Renaming a finished file lets concurrent jobs share the folder.
void write_cached(const std::string &kind, const std::string &key, const std::string &value)
{
  const std::string path = path_of(kind, key), entry = head_of(key, value) + value;
  if (path.empty()) return;
  make_folder_for(path);
  std::string draft = path + ".XXXXXX";
  File file = stream_of(mkostemp(draft.data(), O_CLOEXEC), "w");
  if (!file) return;
  const bool whole = std::fwrite(entry.data(), 1, entry.size(), file.get()) == entry.size();
  if (std::fclose(file.release()) != 0 || !whole || std::rename(draft.c_str(), path.c_str()) != 0)
    unlink(draft.c_str());
}

CacheClaim::CacheClaim(const std::string &kind, const std::string &key,
                       std::chrono::milliseconds patience) : path(path_of(kind + ".lock", key))
{
  if (path.empty()) return;
  make_folder_for(path);
  const int lock = open(path.c_str(), O_RDWR | O_CREAT | PLAIN_FILE, S_IRUSR | S_IWUSR);
  if (lock < 0) return;
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
    held = lock;
    return;
  }
  // The holder may be a suspended job. Those who waited take no turns, since a full cache would
  // then have them work one after another.
  const auto end = std::chrono::steady_clock::now() + patience;
  while (flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  close(lock);
}

CacheClaim::~CacheClaim()
{
  if (held < 0) return;
  unlink(path.c_str());
  close(held);
}

}    // namespace fuse
