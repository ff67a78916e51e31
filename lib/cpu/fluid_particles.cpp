// A fluid's work on single particles, ahead of its pairs and after them.

#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fluid_particles.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

using Real = Lanes<double>;
using D = Real::Tag;
using All = Formulas<Real>;

// Calls visit(slot, particles) for each vector of a block.
template <FluidLoop LOOP, class Visit>
HWY_INLINE void for_each_parcel(const FluidBlock &block, const Visit &visit)
{
  constexpr unsigned READS = fluid_info(LOOP).reads;
  const BlockRows &rows = block.rows;
  const Records<double, TYPE_VALUES, false> by_type(block.by_type);
  const Real per_mass = Real::all(1.0 / block.args.mass_unit);
  Real per_unit[FIELDS];
  UNROLLED (n, FIELDS) per_unit[n] = Real::all(1.0 / block.args.unit[n]);
  const unsigned cleared = block.args.adds_rates ? 0 : WITH_RATES;

  for (int s = 0; s < block.slots; s += TileShape<double>::W) {
    All::Parcel p{};
    UNROLLED (k, 3) p.v[k].v = hn::Load(D(), rows.state[ROW_V + k] + s);
    p.mass = per_mass / Real{hn::Load(D(), rows.state[ROW_INVERSE_MASS] + s)};
    UNROLLED (n, FIELDS)
      if (READS >> n & 1 && !(cleared >> n & 1))
        p.field[n] = per_unit[n] * Real{hn::Load(D(), rows.extra[n] + s)};
    const auto types = hn::Load(hn::Rebind<std::int32_t, D>(), rows.type + s);
    by_type.fetch(hn::PromoteTo(IntTag<double>(), types), p.of_type);
    visit(s, p);
  }
}

template <FluidLoop LOOP, void (*FORMULA)(const All::Parcel *, Real *)>
void inputs_of(const FluidBlock &block, double (*out)[BLOCK_SLOTS])
{
  constexpr int COUNT = fluid_info(LOOP).inputs;
  const FluidArgs &args = block.args;
  for_each_parcel<LOOP>(block, [&](int s, const All::Parcel &p) FUSE_INLINED {
    Real in[MOST_INPUTS] = {};
    FORMULA(&p, in);
    if (fluid_info(LOOP).is(FLUID_MOVING) && args.shears) {
      Real gradient[6], back[3];
      UNROLLED (n, 6) gradient[n] = Real::all(args.flow[n]);
      UNROLLED (k, 3)
        back[k] = Real::all(args.origin[k]) - Real{hn::Load(D(), block.rows.state[ROW_X + k] + s)};
      All::add_flow(gradient, back, in);
    }
    UNROLLED (n, COUNT) hn::Store(in[n].v, D(), out[n] + s);
  });
}

template <FluidLoop LOOP, void (*FORMULA)(All::Parcel *, const Real *)>
void finish(const FluidBlock &block, const double *const *sums)
{
  constexpr int COUNT = fluid_info(LOOP).sums;
  constexpr unsigned WRITES = fluid_info(LOOP).writes;
  if (!WRITES) return;
  for_each_parcel<LOOP>(block, [&](int s, All::Parcel &p) FUSE_INLINED {
    Real found[MOST_FLUID_SUMS] = {};
    UNROLLED (n, COUNT) found[n].v = hn::Load(D(), sums[n] + s);
    FORMULA(&p, found);
    // The rest of the last vector can be ghosts, whose fields are never read.
    UNROLLED (n, FIELDS)
      if (WRITES >> n & 1)
        hn::Store((Real::all(block.args.unit[n]) * p.field[n]).v, D(), block.rows.extra[n] + s);
  });
}

}    // namespace

void inputs_loop(const FluidBlock &block, double (*inputs)[BLOCK_SLOTS])
{
#define FUSE_INPUTS_OF(name, ...) inputs_of<FluidLoop::name, All::name##_inputs>,
  static constexpr decltype(&inputs_loop) LOOPS[] = {FUSE_FLUID_LOOPS(FUSE_INPUTS_OF)};
#undef FUSE_INPUTS_OF
  LOOPS[static_cast<int>(block.loop)](block, inputs);
}

void finish_loop(const FluidBlock &block, const double *const *sums)
{
#define FUSE_FINISH_OF(name, ...) finish<FluidLoop::name, All::name##_finish>,
  static constexpr decltype(&finish_loop) LOOPS[] = {FUSE_FLUID_LOOPS(FUSE_FINISH_OF)};
#undef FUSE_FINISH_OF
  LOOPS[static_cast<int>(block.loop)](block, sums);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(inputs_loop);
HWY_EXPORT(finish_loop);

void make_inputs(const FluidBlock &block, double (*inputs)[BLOCK_SLOTS])
{
  HWY_DYNAMIC_DISPATCH(inputs_loop)(block, inputs);
}

void finish_particles(const FluidBlock &block, const double *const *sums)
{
  HWY_DYNAMIC_DISPATCH(finish_loop)(block, sums);
}

}    // namespace fuse::cpu
#endif
