#ifndef FUSE_GPU_BOARD_H
#define FUSE_GPU_BOARD_H

#include "gpu/device.h"

namespace fuse::gpu {

// A little memory that kernels write and the host reads. Where they can, they write the host's
// memory itself, since a copy takes longer than a short kernel and holds up the next one.
class Board {
 public:
  Board(Device &device, std::size_t bytes) :
      in_place(device.info().writes_mailboxes), mailbox(device.runtime().mailbox()),
      start(mailbox->room_for(bytes)), array(device)
  {
    if (!in_place) array.reserve(bytes);
  }

  Argument for_kernels() const { return in_place ? Argument(start) : Argument(*array); }
  // After the kernels that write its first bytes.
  void post(std::size_t bytes) { mailbox->post(*array, in_place ? 0 : bytes); }
  template <class T> const T *collect() { return static_cast<const T *>(mailbox->collect()); }

 private:
  const bool in_place;
  const std::unique_ptr<Mailbox> mailbox;
  void *const start;
  Array array;
};

}    // namespace fuse::gpu

#endif
