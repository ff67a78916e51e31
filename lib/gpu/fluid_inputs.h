#ifndef FUSE_GPU_FLUID_INPUTS_H
#define FUSE_GPU_FLUID_INPUTS_H

#include "gpu/halo_buffers.h"

namespace fuse::gpu {

// Makes the inputs of a fluid's loop, for the ghosts too; see kernels/fluid_inputs.cl.
inline void make_inputs(FluidLoop loop, const FluidArgs &args, const Array &by_type,
                        Precision precision, AtomRows &atoms, HaloBuffers &halo, Array &inputs)
{
  const int bytes = fluid_info(loop).inputs * (precision == Precision::Mixed ? 4 : 8);
  const int doubles = (bytes + 15) / 16 * 2;
  inputs.reserve(sizeof(double) * doubles * atoms.sizes.stride);
  Variant variant = rows_variant(precision);
  variant.file = "fluid_inputs.cl";
  atoms.device.launch(variant, "make_inputs", atoms.sizes.nlocal,
                      {atoms.sizes, args, static_cast<int>(loop), *atoms.state, *atoms.extra,
                       *atoms.labels, *by_type, *inputs});
  halo.relay(inputs, doubles, HaloBuffers::Records);
}

}    // namespace fuse::gpu

#endif
