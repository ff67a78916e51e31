#ifndef FUSE_GPU_HALO_BUFFERS_H
#define FUSE_GPU_HALO_BUFFERS_H

#include "gpu/atom_rows.h"

namespace fuse::gpu {

// A device's side of the exchange of ghosts. Between pack() and exchange() the caller queues the
// work that needs no ghosts, which then runs while the ranks talk.
class HaloBuffers {
 public:
  explicit HaloBuffers(AtomRows &atoms) : atoms(atoms), device(atoms.device) {}

  // After each sort.
  void connect();
  // Returns false if the ghosts are current, and there is nothing to do.
  bool pack();
  void exchange(Precision precision);
  // Gives the ghosts their owners' `count` values.
  enum Layout { Rows, Records };
  void relay(const Array &rows, int count, Layout layout = Rows);
  // The way back: `count` values for each ghost go into the first buffer, and the second then has
  // them for each of sent_atoms().
  const Buffer &room_for_ghosts(int count);
  const Buffer &send_back();
  const Buffer &sent_atoms() const { return *sent; }
  // Exchanges the ghosts now, if they are stale.
  void complete(Precision wanted);
  bool is_direct() const { return direct; }

 private:
  void send(const Array &rows, int count, bool with_types, Layout layout = Rows);
  void receive(bool back = false);

  AtomRows &atoms;
  Device &device;

  Array sent{device}, images{device}, outgoing{device}, incoming{device};
  std::unique_ptr<Mailbox> outbox = device.runtime().mailbox(), inbox = device.runtime().mailbox();
  int width = 3;
  bool direct = false;    // MPI reads and writes the device's memory
};

}    // namespace fuse::gpu

#endif
