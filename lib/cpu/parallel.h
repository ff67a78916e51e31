#ifndef FUSE_CPU_PARALLEL_H
#define FUSE_CPU_PARALLEL_H

#include <exception>

namespace fuse::cpu {

// Calls body(t) for each t below `threads`. The shares are numbered, so the result is the same
// however many threads OpenMP really grants, and an exception reaches the caller.
template <class Body> void for_each_share(int threads, Body body)
{
  if (threads == 1) return body(0);
  std::exception_ptr failure;
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int t = 0; t < threads; t++) {
    try {
      body(t);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// Calls body(begin, end) on even shares of [0, count).
template <class Body> void for_each_range(int threads, int count, Body body)
{
  for_each_share(threads, [&](long t) {
    body(static_cast<int>(count * t / threads), static_cast<int>(count * (t + 1) / threads));
  });
}

}    // namespace fuse::cpu

#endif
