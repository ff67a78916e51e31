// Per-atom work on one block. The block is in L1, so running a pass's stages one after another
// costs no more memory traffic than a loop written for that very list of stages.
#include "cpu/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/block_passes.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fuse::cpu::HWY_NAMESPACE {
namespace {

using Real = Lanes<double>;
using D = Real::Tag;
using Stages = Formulas<Real>;
constexpr int W = TileShape<double>::W;

// Rows are padded to whole blocks with slots that are in no group.
template <unsigned WRITES, class Args, Stages::Particle (*FORMULA)(Stages::Particle, Args)>
void run_stage(const Stage &stage, const BlockRows rows, int slots)
{
  const D d;
  const hn::RebindToSigned<D> di;
  Real members[sizeof(Args) / sizeof(Real)];
  for (std::size_t n = 0; n < sizeof(Args) / sizeof(Real); n++)
    members[n] = Real::all(stage.args[n]);
  const Args args = as_struct<Args>(members);
  const auto groupbit = hn::Set(di, stage.groupbit);

  for (int s = 0; s < slots; s += W) {
    Stages::Particle before;
    UNROLLED (k, 3) {
      before.x[k].v = hn::Load(d, rows.state[ROW_X + k] + s);
      before.v[k].v = hn::Load(d, rows.state[ROW_V + k] + s);
      before.f[k].v = hn::Load(d, rows.answers[ROW_F + k] + s);
    }
    before.inverse_mass.v = hn::Load(d, rows.state[ROW_INVERSE_MASS] + s);
    const auto mask = hn::PromoteTo(di, hn::Load(hn::Rebind<std::int32_t, D>(), rows.mask + s));
    const auto outside = hn::RebindMask(d, hn::Eq(hn::And(mask, groupbit), hn::Zero(di)));
    const Stages::Particle after = FORMULA(before, args);
    UNROLLED (k, 3) {
      if (WRITES & WRITES_X)
        hn::Store(hn::IfThenElse(outside, before.x[k].v, after.x[k].v), d,
                  rows.state[ROW_X + k] + s);
      if (WRITES & WRITES_V)
        hn::Store(hn::IfThenElse(outside, before.v[k].v, after.v[k].v), d,
                  rows.state[ROW_V + k] + s);
    }
  }
}

bool any_past(double trigger_sq, const BlockRows &rows, int slots)
{
  const D d;
  auto past = hn::FirstN(d, 0);
  for (int s = 0; s < slots; s += W) {
    auto moved_sq = hn::Zero(d);
    UNROLLED (k, 3) {
      const auto moved =
          hn::Sub(hn::Load(d, rows.state[ROW_X + k] + s), hn::Load(d, rows.hold[k] + s));
      moved_sq = hn::MulAdd(moved, moved, moved_sq);
    }
    past = hn::Or(past, hn::Gt(moved_sq, hn::Set(d, trigger_sq)));
  }
  return !hn::AllFalse(d, past);
}

}    // namespace

bool pass_loop(const Pass &pass, const BlockRows &rows, int clusters)
{
  for (const Stage &stage : pass.stages) switch (stage.kind) {
#define FUSE_RUN_STAGE(name, writes)                                                       \
  case StageKind::name:                                                                    \
    run_stage<writes, Stages::name##_args, Stages::name>(stage, rows, clusters * CLUSTER); \
    break;
      FUSE_STAGES(FUSE_RUN_STAGE)
#undef FUSE_RUN_STAGE
    }
  return pass.watches() && any_past(pass.trigger_sq, rows, clusters * CLUSTER);
}

void pack_fixed(const BlockRows &rows, int clusters, const Frame &frame, double quantum,
                ClusterPos<float> *pos)
{
  const hn::CappedTag<double, CLUSTER> d;
  const hn::RebindToUnsigned<decltype(d)> wide;
  const hn::Rebind<std::uint32_t, decltype(d)> narrow;
  const hn::RebindToSigned<decltype(narrow)> coords;
  const auto per_quantum = hn::Set(d, 1.0 / quantum), rounder = hn::Set(d, FUSE_ROUNDER);
  for (int k = 0; k < 3; k++) {
    const auto origin = hn::Set(d, frame.lo[k]);
    const double *x = rows.state[ROW_X + k];
    for (int s = 0; s < clusters * CLUSTER; s += static_cast<int>(hn::Lanes(d))) {
      const auto rounded = hn::MulAdd(hn::Sub(hn::Load(d, x + s), origin), per_quantum, rounder);
      hn::Store(hn::BitCast(coords, hn::TruncateTo(narrow, hn::BitCast(wide, rounded))), coords,
                &pos[static_cast<unsigned>(s) / CLUSTER].x[k][static_cast<unsigned>(s) % CLUSTER]);
    }
  }
  for (int c = 0; c < clusters; c++) std::copy_n(rows.type + c * CLUSTER, CLUSTER, pos[c].type);
}

void pack_plain(const BlockRows &rows, int clusters, ClusterPos<double> *pos)
{
  for (int c = 0; c < clusters; c++) {
    for (int k = 0; k < 3; k++)
      std::copy_n(rows.state[ROW_X + k] + c * CLUSTER, CLUSTER, pos[c].x[k]);
    std::copy_n(rows.type + c * CLUSTER, CLUSTER, pos[c].type);
  }
}

const char *target_name()
{
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}    // namespace fuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fuse::cpu {

HWY_EXPORT(pass_loop);
HWY_EXPORT(pack_fixed);
HWY_EXPORT(pack_plain);
HWY_EXPORT(target_name);

bool run_pass(const Pass &pass, const BlockRows &rows, int clusters)
{
  return HWY_DYNAMIC_DISPATCH(pass_loop)(pass, rows, clusters);
}

void pack_positions(const BlockRows &rows, int clusters, const Frame &frame, double quantum,
                    ClusterPos<float> *pos)
{
  HWY_DYNAMIC_DISPATCH(pack_fixed)(rows, clusters, frame, quantum, pos);
}

void pack_positions(const BlockRows &rows, int clusters, const Frame &, double,
                    ClusterPos<double> *pos)
{
  HWY_DYNAMIC_DISPATCH(pack_plain)(rows, clusters, pos);
}

const char *instruction_set()
{
  return HWY_DYNAMIC_DISPATCH(target_name)();
}

}    // namespace fuse::cpu
#endif
