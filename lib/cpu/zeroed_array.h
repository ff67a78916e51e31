#ifndef FUSE_CPU_ZEROED_ARRAY_H
#define FUSE_CPU_ZEROED_ARRAY_H

#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>

namespace fuse::cpu {

// Storage aligned for any vector. It starts as zeros from calloc, so that the part that a thread
// never touches takes no memory. Growing discards the contents.
template <class T> class ZeroedArray {
 public:
  void reserve(std::size_t count)
  {
    if (count <= capacity) return;
    storage.reset();
    capacity = 0;
    const std::size_t grown = count + count / 16;
    // Large blocks all start at one place in a page, where the rows of an atom would evict each other.
    static std::atomic<std::size_t> made{0};
    const std::size_t stagger = made++ * 17 % 64 * ALIGNMENT;
    std::size_t bytes = grown * sizeof(T) + ALIGNMENT;
    storage.reset(std::calloc(stagger + bytes, 1));
    if (!storage) throw std::bad_alloc();
    void *start = static_cast<char *>(storage.get()) + stagger;
    aligned = static_cast<T *>(std::align(ALIGNMENT, grown * sizeof(T), start, bytes));
    capacity = grown;
  }

  T *data() const { return aligned; }
  T &operator[](std::size_t n) const { return aligned[n]; }
  double bytes() const { return static_cast<double>(capacity * sizeof(T)); }

 private:
  static constexpr std::size_t ALIGNMENT = 64;
  struct Free {
    void operator()(void *memory) const { std::free(memory); }
  };
  std::unique_ptr<void, Free> storage;
  T *aligned = nullptr;
  std::size_t capacity = 0;
};

}    // namespace fuse::cpu

#endif
