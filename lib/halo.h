#ifndef FUSE_HALO_H
#define FUSE_HALO_H

#include "space.h"

#include <vector>

namespace fuse {

// The way by which an engine's ghosts follow their owners on other ranks. The engine packs and
// unpacks in its own layout, and works on its interior between start() and finish(). Every rank
// makes the same calls.
class Halo {
 public:
  // The owned atom, by host index, for each place in the buffer that is sent.
  std::vector<int> sent;
  // For each ghost, in the order of the buffer that is received, its periodic image.
  std::vector<int> images;

  // The whole box, for the images' shifts.
  virtual Frame box() const = 0;
  // Whether the buffers can be in the memory of a CUDA device.
  virtual bool takes_device_memory() const = 0;

  // An atom is `width` doubles, which arrive as they were sent.
  virtual void start(const double *outgoing, double *incoming, int width) = 0;
  virtual void finish() = 0;
  // The other way, from each ghost to its place among those sent. It returns when all are in.
  virtual void send_back(const double *of_ghosts, double *for_sent, int width) = 0;

 protected:
  ~Halo() = default;
};

}    // namespace fuse

#endif
