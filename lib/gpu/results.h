#ifndef FUSE_GPU_RESULTS_H
#define FUSE_GPU_RESULTS_H

#include "gpu/board.h"

namespace fuse::gpu {

// What kernels have to tell the host. It waits on the device until it is wanted.
class Results {
 public:
  explicit Results(Device &device);

  // Queues the sum of `blocks` parts of each of `count` results. With no blocks they are zeros.
  void add(const Array &parts, int blocks, int count);
  void drop(int count) { unread -= count; }
  std::vector<double> take();

  // The words of a status as they are at this point of the queue. The log of troubles is looked at
  // too, which spares take_troubles() a wait of its own.
  void post_status(const Array &status);
  Notice collect_status();
  Notice read_status(const Array &status);

  // For kernels that can report a trouble.
  const Buffer &trouble_log()
  {
    may_have_troubles = logged_since_post = true;
    return *log;
  }
  std::vector<Trouble> take_troubles();

 private:
  static constexpr int ROOM = 4096;
  void fetch();

  Device &device;
  Board totals{device, sizeof(double) * ROOM}, notices{device, sizeof(Notice)};
  Array log{device};
  int unread = 0;
  bool may_have_troubles = false, logged_since_post = false;
  std::vector<double> fetched;
};

}    // namespace fuse::gpu

#endif
