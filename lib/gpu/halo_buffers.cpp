#include "gpu/halo_buffers.h"

namespace fuse::gpu {
namespace {

Variant halo_variant(Precision precision = Precision::Double)
{
  Variant variant = rows_variant(precision);
  variant.file = "halo.cl";
  return variant;
}

double *address_of(const Array &array)
{
  return *static_cast<double *const *>((*array).handle());
}

}    // namespace

void HaloBuffers::connect()
{
  const Halo *relay = atoms.ghosts.relay;
  if (!relay) return;
  direct = device.info().shuffles == Shuffles::Cuda && relay->takes_device_memory();
  sent.write(relay->sent);
  images.write(relay->images);
}

void HaloBuffers::send(const Array &rows, int count, bool with_types, Layout layout)
{
  width = count + with_types;
  const int going = static_cast<int>(atoms.ghosts.relay->sent.size());
  const std::size_t bytes = sizeof(double) * width * going;
  outgoing.reserve(bytes);
  incoming.reserve(sizeof(double) * width * atoms.ghosts.relay->images.size());
  device.launch(halo_variant(), "pack_halo", going,
                {atoms.sizes, going, count, width, int{layout == Records}, *sent, atoms.slots(),
                 *rows, *atoms.labels, *outgoing});
  outbox->post(*outgoing, direct ? 0 : bytes);
}

void HaloBuffers::receive(bool back)
{
  Halo &relay = *atoms.ghosts.relay;
  const std::size_t bytes = sizeof(double) * width * (back ? relay.sent : relay.images).size();
  // This also waits for the last unpacking, so both incoming buffers are free.
  const auto *from = static_cast<const double *>(outbox->collect());
  double *const to = direct ? address_of(incoming) : static_cast<double *>(inbox->room_for(bytes));
  if (direct) from = address_of(outgoing);
  if (back) {
    relay.send_back(from, to, width);
  } else {
    relay.start(from, to, width);
    relay.finish();
  }
  if (!direct) inbox->send(*incoming, bytes);
}

const Buffer &HaloBuffers::room_for_ghosts(int count)
{
  width = count;
  outgoing.reserve(sizeof(double) * width * atoms.ghosts.relay->images.size());
  incoming.reserve(sizeof(double) * width * atoms.ghosts.relay->sent.size());
  return *outgoing;
}

const Buffer &HaloBuffers::send_back()
{
  outbox->post(*outgoing, direct ? 0 : sizeof(double) * width * atoms.ghosts.relay->images.size());
  receive(true);
  return *incoming;
}

void HaloBuffers::complete(Precision wanted)
{
  if (!pack()) return;
  const Precision format = atoms.packed.value_or(wanted);
  atoms.prepare_packing(format);
  exchange(format);
}

bool HaloBuffers::pack()
{
  const int stale = atoms.ghosts.take_width();
  if (stale) send(atoms.state, 3, stale > 3);
  return stale != 0;
}

void HaloBuffers::exchange(Precision precision)
{
  receive();
  const Halo &halo = *atoms.ghosts.halo;
  device.launch(halo_variant(precision), "unpack_halo", halo.images.size(),
                {atoms.sizes, width, halo.box(), atoms.packing, *images, atoms.slots(), *incoming,
                 *atoms.state, *atoms.labels, *atoms.positions});
}

void HaloBuffers::relay(const Array &rows, int count, Layout layout)
{
  if (!atoms.ghosts.relay) return;
  send(rows, count, false, layout);
  receive();
  device.launch(halo_variant(), "unpack_rows", atoms.ghosts.relay->images.size(),
                {atoms.sizes, width, int{layout == Records}, atoms.slots(), *incoming, *rows});
}

}    // namespace fuse::gpu
