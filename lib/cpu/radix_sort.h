#ifndef FUSE_CPU_RADIX_SORT_H
#define FUSE_CPU_RADIX_SORT_H

#include "cpu/parallel.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace fuse::cpu {

// A stable sort on `bits` bits from `first_bit` up. Cell keys are short, so two or three counting
// passes beat a comparison sort, and the order does not depend on the number of threads.
// Returns the one of the two arrays that has the result.
inline std::uint64_t *radix_sort(std::uint64_t *items, std::uint64_t *spare, std::size_t n,
                                 int first_bit, int bits, int threads)
{
  const int widest = n < 2048 ? 8 : 12;
  const int passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << width;
  std::vector<std::uint32_t> place(digits * threads);

  for (int shift = first_bit; shift < first_bit + bits; shift += width) {
    const auto for_each_item = [&](auto action) {
      for_each_share(threads, [&](int t) {
        std::uint32_t *mine = &place[digits * t];
        const std::uint64_t *end = items + n * (t + 1) / threads;
        for (const std::uint64_t *item = items + n * t / threads; item < end; item++)
          action(mine[(*item >> shift) & (digits - 1)], *item);
      });
    };
    std::ranges::fill(place, 0);
    for_each_item([](std::uint32_t &count, std::uint64_t) { count++; });
    std::uint32_t total = 0;
    for (std::size_t digit = 0; digit < digits; digit++)
      for (int t = 0; t < threads; t++) {
        const std::uint32_t count = std::exchange(place[digits * t + digit], total);
        total += count;
      }
    for_each_item([out = spare](std::uint32_t &at, std::uint64_t item) { out[at++] = item; });
    std::swap(items, spare);
  }
  return items;
}

}    // namespace fuse::cpu

#endif
