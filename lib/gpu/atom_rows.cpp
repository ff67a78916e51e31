#include "gpu/atom_rows.h"

#include "plan/rows_for.h"

#include <algorithm>
#include <cmath>

namespace fuse::gpu {

Variant rows_variant(Precision precision)
{
  Variant variant;
  variant.file = "rows.cl";
  variant.precision = precision;
  return variant;
}

Variant parts_variant(Precision precision)
{
  Variant variant = rows_variant(precision);
  variant.file = "parts.cl";
  return variant;
}

void AtomRows::load(const HostAtoms &atoms)
{
  sizes.nlocal = atoms.nlocal;
  sizes.natoms = atoms.nlocal + atoms.nghost;
  sizes.stride = (sizes.natoms + FUSE_INTERLEAVE - 1) / FUSE_INTERLEAVE * FUSE_INTERLEAVE;
  dynamic = false;
  ghosts = {};
  sizes.columns = 0;
  sizes.images = -1;
  if (may_have_crossed) crossings.zero();
  may_have_crossed = false;
  state.reserve(sizeof(double) * STATE_ROWS * sizes.stride);
  labels.reserve(sizeof(int) * LABEL_ROWS * sizes.stride);
  hold.reserve(sizeof(double) * 3 * sizes.stride);
  crossings.reserve(sizeof(int64) * sizes.nlocal);
  reserve_answers(FORCE_ROWS);
  device.launch(rows_variant(), "number_atoms", sizes.natoms, {sizes, *labels});
  upload(POSITION, atoms.x);
  upload(Label::Type, atoms.type);
  ghosts = {atoms.halo, atoms.relay, 0};
  note_sort();
}

void AtomRows::take_charge(int columns, int images)
{
  dynamic = true;
  sizes.columns = columns;
  sizes.images = images;
  extra.reserve(sizeof(double) * columns * sizes.stride);
}

Array &AtomRows::group_of(Field field)
{
  Array *const groups[] = {&state, &hold, &answers, &extra};
  return *groups[field.group];
}

void AtomRows::upload(Field field, const double *values)
{
  const int count = field == POSITION && !ghosts.halo ? sizes.natoms : sizes.nlocal;
  staging.write(values, sizeof(double) * field.count * count);
  device.launch(rows_variant(), "import_field", sizes.natoms,
                {sizes, count, field.first, field.count, *labels, *staging, *group_of(field)});
  if (!(field == POSITION)) return;
  packed.reset();
  ghosts.note_moved();
}

void AtomRows::upload(Label label, const int *values)
{
  const int row = label == Label::Type ? ROW_TYPE : ROW_MASK;
  const int count = label == Label::Type && !ghosts.halo ? sizes.natoms : sizes.nlocal;
  staging.write(values, sizeof(int) * count);
  device.launch(rows_variant(), "import_label", sizes.natoms,
                {sizes, count, row, *staging, *labels});
  if (label != Label::Type) return;
  packed.reset();
  ghosts.note_retyped();
}

void AtomRows::download(Field field, double *values)
{
  const int count = field == LIST_POSITION ? sizes.natoms : sizes.nlocal;
  const std::size_t bytes = sizeof(double) * field.count * count;
  staging.reserve(bytes);
  device.launch(rows_variant(), "export_field", sizes.natoms,
                {sizes, count, field.first, field.count, *labels, *group_of(field), *staging});
  staging.read(values, bytes);
}

std::vector<int64> AtomRows::take_crossings()
{
  if (!may_have_crossed) return {};
  std::vector<int64> counts(sizes.nlocal);
  crossings.read(counts.data(), sizeof(int64) * counts.size());
  crossings.zero();
  may_have_crossed = false;
  return counts;
}

void AtomRows::set_frame(const Frame &next)
{
  if (!std::equal(next.h, next.h + 6, frame.h)) shifts_format.reset();
  frame = next;
  ghosts.note_moved();
}

void AtomRows::set_quantum(double mixed_quantum)
{
  packing.per_quantum = 1.0 / mixed_quantum;
  shifts_format.reset();
  packed.reset();
}

void AtomRows::prepare_packing(Precision precision)
{
  const std::size_t bytes = (precision == Precision::Mixed ? 4 : 8) * std::size_t{4} * sizes.stride;
  positions.reserve(bytes);
  if (dynamic) next_positions.reserve(bytes);
  if (shifts_format == precision) return;
  shifts.reserve(4 * sizeof(double) * FUSE_IMAGES);
  device.launch(rows_variant(precision), "make_shifts", FUSE_IMAGES,
                {frame, packing.per_quantum, *shifts});
  shifts_format = precision;
}

void AtomRows::check(const Sweep &sweep, int ntypes) const
{
  const std::size_t row = sizeof(double) * sizes.stride;
  const std::size_t packed_bytes = (sweep.precision == Precision::Mixed ? 2 : 4) * row;
  state.expect(STATE_ROWS * row);
  hold.expect(3 * row);
  extra.expect(sizes.columns * row);
  answers.expect(rows_for(sweep.forces ? sweep.forces->tally : Tally::None) * row);
  if (sweep.forces || sweep.pass.moves()) positions.expect(packed_bytes);
  if (sweep.forces && sweep.pass.moves()) next_positions.expect(packed_bytes);
  const std::vector<int> all = labels.first<int>(std::size_t{LABEL_ROWS} * sizes.stride);
  const auto copy = [&](int r) {
    return std::vector<int>(all.data() + r * sizes.stride,
                            all.data() + r * sizes.stride + sizes.natoms);
  };
  check_rows(sweep.pass, copy(ROW_INDEX), copy(ROW_TYPE), sizes.natoms, ntypes, sizes.columns,
             sizes.images);
}

void AtomRows::note_sort()
{
  has_slots = false;
  charge_format.reset();
}

const Buffer &AtomRows::slots()
{
  slot_of.reserve(sizeof(int) * sizes.natoms);
  if (!has_slots)
    device.launch(rows_variant(), "invert_order", sizes.natoms, {sizes, *labels, *slot_of});
  has_slots = true;
  return *slot_of;
}

void AtomRows::set_charges(const double *values)
{
  charge_by_index.write(values, sizeof(double) * sizes.natoms);
  charge_format.reset();
  total_charge = 0.0;
  for (int i = 0; i < sizes.nlocal; i++) total_charge += std::abs(values[i]);
}

const Buffer &AtomRows::charges(Precision precision)
{
  charge_by_slot.reserve(sizeof(double) * sizes.natoms);
  if (charge_format != precision)
    device.launch(parts_variant(precision), "sort_charges", sizes.natoms,
                  {sizes, *labels, *charge_by_index, *charge_by_slot});
  charge_format = precision;
  return *charge_by_slot;
}

void AtomRows::follow(AtomRows &whole, bool on_sites)
{
  set_frame(whole.frame);
  device.launch(parts_variant(), "follow_whole", sizes.natoms,
                {sizes, whole.sizes.stride, *labels, *members, whole.slots(), int{on_sites},
                 *whole.state, *whole.offsets, *state});
  packed.reset();
}

void AtomRows::add_answers_to(AtomRows &whole, int rows)
{
  device.launch(parts_variant(), "add_to_whole", sizes.nlocal,
                {sizes, whole.sizes.stride, *labels, *members, whole.slots(), rows, *answers,
                 *whole.answers});
}

void AtomRows::clear_answers(int first, int last)
{
  if (first < last)
    device.launch(parts_variant(), "clear_rows", sizes.natoms, {sizes, first, last, *answers});
}

void AtomRows::share(const Vec3 &factors)
{
  shared.reserve(sizeof(double) * SHARED_ROWS * sizes.stride);
  device.launch(parts_variant(), "share", sizes.nlocal,
                {sizes, factors[0], factors[1], factors[2], *state, *answers, *shared});
}

int AtomRows::add_moments(bool on_sites, Array &block_sums)
{
  const std::size_t blocks = blocks_for(sizes.nlocal);
  block_sums.reserve(sizeof(double) * SUMS * blocks);
  device.launch(parts_variant(), "add_moments", sizes.nlocal,
                {sizes, int{on_sites}, *labels, *charge_by_index, *state, *offsets, *block_sums});
  return static_cast<int>(blocks);
}

void AtomRows::pack(Precision precision)
{
  prepare_packing(precision);
  if (packed == precision) return;
  device.launch(rows_variant(precision), "pack_positions", sizes.natoms,
                {sizes, packing, *state, *labels, *positions});
  packed = precision;
}

}    // namespace fuse::gpu
