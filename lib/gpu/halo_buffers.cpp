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
  const Halo *halo = atoms.ghosts.halo;
  if (!halo) return;
  direct = device.info().shuffles == Shuffles::Cuda && halo->takes_device_memory();
  sent.write(halo->sent);
  images.write(halo->images);
  slots.reserve(sizeof(int) * atoms.sizes.natoms);
  device.launch(halo_variant(), "invert_order", atoms.sizes.natoms,
                {atoms.sizes, *atoms.labels, *slots});
}

bool HaloBuffers::pack()
{
  width = atoms.ghosts.take_width();
  if (!width) return false;
  const int count = static_cast<int>(atoms.ghosts.halo->sent.size());
  const std::size_t bytes = sizeof(double) * width * count;
  outgoing.reserve(bytes);
  incoming.reserve(sizeof(double) * width * atoms.ghosts.halo->images.size());
  device.launch(halo_variant(), "pack_halo", count,
                {atoms.sizes, count, width, *sent, *slots, *atoms.state, *atoms.labels, *outgoing});
  outbox->post(*outgoing, direct ? 0 : bytes);
  return true;
}

void HaloBuffers::exchange(Precision precision)
{
  Halo &halo = *atoms.ghosts.halo;
  const std::size_t bytes = sizeof(double) * width * halo.images.size();
  // This also waits for the last step's unpacking, so both incoming buffers are free.
  const auto *packed = static_cast<const double *>(outbox->collect());
  if (direct)
    halo.start(address_of(outgoing), address_of(incoming), width);
  else
    halo.start(packed, static_cast<double *>(inbox->room_for(bytes)), width);
  halo.finish();
  if (!direct) inbox->send(*incoming, bytes);
  device.launch(halo_variant(precision), "unpack_halo", halo.images.size(),
                {atoms.sizes, width, halo.box(), atoms.packing, *images, *slots, *incoming,
                 *atoms.state, *atoms.labels, *atoms.positions});
}

}    // namespace fuse::gpu
