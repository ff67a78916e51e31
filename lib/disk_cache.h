#ifndef FUSE_DISK_CACHE_H
#define FUSE_DISK_CACHE_H

// Values that are slow to make, kept for one user across jobs. Nothing here throws: a cache that is
// damaged, full or read-only has misses. `kind` is a word of ours that ends the file's name. Keys
// and values are any bytes.

#include <chrono>
#include <optional>
#include <string>

namespace fuse {

std::optional<std::string> read_cached(const std::string &kind, const std::string &key);
void write_cached(const std::string &kind, const std::string &key, const std::string &value);

// Lets one of the processes that miss at once make the value. The first holds the claim while it
// lives. The others wait here for its end, or for `patience`, and should then read again.
class CacheClaim {
 public:
  CacheClaim(const std::string &kind, const std::string &key,
             std::chrono::milliseconds patience = std::chrono::minutes(1));
  CacheClaim(const CacheClaim &) = delete;
  CacheClaim &operator=(const CacheClaim &) = delete;
  ~CacheClaim();

 private:
  std::string path;
  int held = -1;
};

}    // namespace fuse

#endif
