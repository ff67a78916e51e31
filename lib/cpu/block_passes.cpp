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

using Wide = hn::RebindToUnsigned<D>;

HWY_INLINE auto low_product(hn::Vec<Wide> word, unsigned factor)
{
#if HWY_TARGET == HWY_SCALAR
  const hn::Sisd<std::uint32_t> halves;
  return hn::MulEven(hn::TruncateTo(halves, word), hn::Set(halves, factor));
#else
  const hn::Repartition<std::uint32_t, Wide> halves;
  return hn::MulEven(hn::BitCast(halves, word), hn::Set(halves, factor));
#endif
}

// Words in lanes of 64 bits, where their products need no shuffles. Each round waits for the one
// before, so two vectors go through them side by side.
struct Word {
  hn::Vec<Wide> first, second;

  Word() = default;
  HWY_INLINE Word(hn::Vec<Wide> a, hn::Vec<Wide> b) : first(a), second(b) {}
  HWY_INLINE Word(unsigned same) : first(hn::Set(Wide(), same)), second(first) {}
  HWY_INLINE Word operator^(Word other) const
  {
    return {hn::Xor(first, other.first), hn::Xor(second, other.second)};
  }
  HWY_INLINE Word operator*(unsigned factor) const
  {
    return {low_product(first, factor), low_product(second, factor)};
  }
  HWY_INLINE Word high() const { return {hn::ShiftRight<32>(first), hn::ShiftRight<32>(second)}; }
};

HWY_INLINE Word high_product(Word word, unsigned factor)
{
  return (word * factor).high();
}

#define SHARED static HWY_INLINE
#include "formula/philox.h"
#undef SHARED

void fill_noise(const Stage &stage, const double *HWY_RESTRICT ids, int slots,
                double (*HWY_RESTRICT noise)[BLOCK_SLOTS])
{
  const hn::Rebind<std::uint32_t, D> narrow;
  unsigned key[FUSE_NOISE_WORDS];
  UNROLLED (n, FUSE_NOISE_WORDS)
    key[n] = static_cast<unsigned>(stage.args[stage.args.size() - FUSE_NOISE_WORDS + n]);
  HWY_ALIGN std::uint32_t drawn[3][BLOCK_SLOTS];
  const auto ids_at = [ids](int s) FUSE_INLINED {
    // An ID is a whole number below 2^51, and not every instruction set converts those.
    const auto rounded = hn::Add(hn::Load(D(), ids + s), hn::Set(D(), FUSE_ROUNDER));
    return hn::And(hn::BitCast(Wide(), rounded), hn::Set(Wide(), (uint64{1} << 51) - 1));
  };
  for (int s = 0; s < slots; s += 2 * W) {
    const Word id(ids_at(s), ids_at(s + W));
    Word words[4];
    noise_words(key, id, id.high(), words);
    UNROLLED (k, 3) {
      hn::Store(hn::TruncateTo(narrow, words[k].first), narrow, drawn[k] + s);
      hn::Store(hn::TruncateTo(narrow, words[k].second), narrow, drawn[k] + s + W);
    }
  }
  UNROLLED (k, 3)
    for (int s = 0; s < slots; s++) noise[k][s] = centered_noise(drawn[k][s]);
}

template <StageKind KIND, class Args, Stages::Particle (*FORMULA)(Stages::Particle, Args),
          bool SUMMING>
void run_stage(const Stage &stage, const BlockRows &block, int slots, double *sums)
{
  constexpr StageInfo INFO = stage_info(KIND);
  constexpr int NSUMS = SUMMING ? INFO.sums : 0;
  const D d;
  const hn::RebindToSigned<D> di;
  Real members[sizeof(Args) / sizeof(Real)];
  UNROLLED (n, static_cast<int>(sizeof(Args) / sizeof(Real))) members[n] = Real::all(stage.args[n]);
  const Args args = as_struct<Args>(members);
  const auto groupbit = hn::Set(di, stage.groupbit);

  HWY_ALIGN double noise[3][INFO.reads & USES_NOISE ? BLOCK_SLOTS : 1];
  if constexpr ((INFO.reads & USES_NOISE) != 0)
    fill_noise(stage, block.extra[stage.column], (slots + W - 1) / W * W, noise);

  // Local copies, since a vector store could alias the block's pointers.
  double *x[3], *v[3], *f[3], *image[3], *own[5];
  UNROLLED (k, 3) {
    x[k] = block.state[ROW_X + k];
    v[k] = block.state[ROW_V + k];
    f[k] = block.answers[ROW_F + k];
    image[k] = INFO.reads & USES_IMAGE ? block.extra[block.images + k] : nullptr;
  }
  UNROLLED (c, INFO.columns) own[c] = block.extra[stage.column + c];
  const double *const inverse_mass = block.state[ROW_INVERSE_MASS];
  const int *const masks = block.mask;
  hn::Vec<D> totals[NSUMS + 1];
  UNROLLED (n, NSUMS) totals[n] = hn::Zero(d);

  for (int s = 0; s < slots; s += W) {
    Stages::Particle before{};
    UNROLLED (k, 3) {
      if (INFO.reads & USES_X) before.x[k].v = hn::Load(d, x[k] + s);
      if (INFO.reads & USES_V) before.v[k].v = hn::Load(d, v[k] + s);
      if (INFO.reads & USES_F) before.f[k].v = hn::Load(d, f[k] + s);
      if (INFO.reads & USES_IMAGE) before.image[k].v = hn::Load(d, image[k] + s);
      if (INFO.reads & USES_NOISE) before.noise[k].v = hn::Load(d, noise[k] + s);
    }
    if (INFO.reads & USES_MASS) before.inverse_mass.v = hn::Load(d, inverse_mass + s);
    UNROLLED (c, INFO.columns) before.own[c].v = hn::Load(d, own[c] + s);
    const auto mask = hn::PromoteTo(di, hn::Load(hn::Rebind<std::int32_t, D>(), masks + s));
    const auto inside = hn::RebindMask(d, hn::TestBit(mask, groupbit));

    const Stages::Particle after = FORMULA(before, args);

    UNROLLED (k, 3) {
      if (INFO.writes & USES_X) hn::Store(choose(inside, after.x[k], before.x[k]).v, d, x[k] + s);
      if (INFO.writes & USES_V) hn::Store(choose(inside, after.v[k], before.v[k]).v, d, v[k] + s);
      if (INFO.writes & USES_F) hn::Store(choose(inside, after.f[k], before.f[k]).v, d, f[k] + s);
    }
    UNROLLED (c, INFO.columns)
      if (INFO.writes & USES_OWN && c >= FUSE_FIRST_WRITTEN_COLUMN)
        hn::Store(choose(inside, after.own[c], before.own[c]).v, d, own[c] + s);
    UNROLLED (n, NSUMS) totals[n] = hn::Add(totals[n], hn::IfThenElseZero(inside, after.sum[n].v));
  }
  UNROLLED (n, NSUMS) sums[n] += hn::GetLane(hn::SumOfLanes(d, totals[n]));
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
    // Ghosts and padding are in no group.
    const hn::RebindToSigned<D> di;
    const auto mask = hn::PromoteTo(di, hn::Load(hn::Rebind<std::int32_t, D>(), rows.mask + s));
    const auto owned = hn::RebindMask(d, hn::TestBit(mask, hn::Set(di, 1)));
    past = hn::Or(past, hn::And(owned, hn::Gt(moved_sq, hn::Set(d, trigger_sq))));
  }
  return !hn::AllFalse(d, past);
}

}    // namespace

bool pass_loop(const Pass &pass, const BlockRows &rows, int slots, double *sums)
{
  using StageLoop = void (*)(const Stage &, const BlockRows &, int, double *);
#define FUSE_STAGE_LOOPS(name, formula, reads, writes, columns, nsums)         \
  {run_stage<StageKind::name, Stages::formula##_args, Stages::formula, false>, \
   run_stage<StageKind::name, Stages::formula##_args, Stages::formula, (nsums > 0)>},
  static constexpr StageLoop LOOPS[][2] = {FUSE_STAGES(FUSE_STAGE_LOOPS)};
#undef FUSE_STAGE_LOOPS
  for (const Stage &stage : pass.stages) {
    LOOPS[static_cast<int>(stage.kind)][stage.summing](stage, rows, slots, sums);
    sums += stage.sums();
  }
  return pass.watches() && any_past(pass.trigger_sq, rows, slots);
}

void split_loop(const double *triples, int count, double *const *rows)
{
  int s = 0;
  for (; s + W <= count; s += W) {
    hn::Vec<D> xyz[3];
    hn::LoadInterleaved3(D(), triples + 3 * s, xyz[0], xyz[1], xyz[2]);
    UNROLLED (k, 3) hn::Store(xyz[k], D(), rows[k] + s);
  }
  for (; s < count; s++)
    UNROLLED (k, 3) rows[k][s] = triples[3 * s + k];
}

void join_loop(const double *const *rows, int count, double *triples)
{
  const D d;
  int s = 0;
  for (; s + W <= count; s += W)
    hn::StoreInterleaved3(hn::Load(d, rows[0] + s), hn::Load(d, rows[1] + s),
                          hn::Load(d, rows[2] + s), d, triples + 3 * s);
  for (; s < count; s++)
    UNROLLED (k, 3) triples[3 * s + k] = rows[k][s];
}

void pack_fixed(const BlockRows &rows, int clusters, const Vec3 &from, double quantum,
                ClusterPos<float> *pos)
{
  const hn::CappedTag<double, CLUSTER> d;
  const hn::RebindToUnsigned<decltype(d)> wide;
  const hn::Rebind<std::uint32_t, decltype(d)> narrow;
  const hn::RebindToSigned<decltype(narrow)> coords;
  const auto per_quantum = hn::Set(d, 1.0 / quantum), rounder = hn::Set(d, FUSE_ROUNDER);
  for (int k = 0; k < 3; k++) {
    const auto origin = hn::Set(d, from[k]);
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

int float_parts()
{
  return TileShape<float>::PARTS;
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
HWY_EXPORT(split_loop);
HWY_EXPORT(join_loop);
HWY_EXPORT(pack_fixed);
HWY_EXPORT(pack_plain);
HWY_EXPORT(float_parts);
HWY_EXPORT(target_name);

bool run_pass(const Pass &pass, const BlockRows &rows, int slots, double *sums)
{
  return HWY_DYNAMIC_DISPATCH(pass_loop)(pass, rows, slots, sums);
}

void split_triples(const double *triples, int count, double *const *rows)
{
  HWY_DYNAMIC_DISPATCH(split_loop)(triples, count, rows);
}

void join_triples(const double *const *rows, int count, double *triples)
{
  HWY_DYNAMIC_DISPATCH(join_loop)(rows, count, triples);
}

void pack_positions(const BlockRows &rows, int clusters, const Vec3 &from, double quantum,
                    ClusterPos<float> *pos)
{
  HWY_DYNAMIC_DISPATCH(pack_fixed)(rows, clusters, from, quantum, pos);
}

void pack_positions(const BlockRows &rows, int clusters, ClusterPos<double> *pos)
{
  HWY_DYNAMIC_DISPATCH(pack_plain)(rows, clusters, pos);
}

bool splits_tiles(Precision precision)
{
  return precision == Precision::Double || HWY_DYNAMIC_DISPATCH(float_parts)() > 1;
}

const char *instruction_set()
{
  return HWY_DYNAMIC_DISPATCH(target_name)();
}

}    // namespace fuse::cpu
#endif
