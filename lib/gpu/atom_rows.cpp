#include "gpu/atom_rows.h"

#include <algorithm>

namespace fuse::gpu {
namespace {

// Shifts have the layout of a packed position.
template <class Coord> void write_shifts(Array &to, const Frame &frame, double quantum)
{
  Coord shifts[FUSE_IMAGES][3], padded[FUSE_IMAGES][4] = {};
  image_shifts(frame, quantum, shifts);
  for (int image = 0; image < FUSE_IMAGES; image++) std::copy_n(shifts[image], 3, padded[image]);
  to.write(padded, sizeof padded);
}

}    // namespace

Variant rows_variant(Precision precision)
{
  Variant variant;
  variant.file = "rows.cl";
  variant.precision = precision;
  return variant;
}

void AtomRows::load(const HostAtoms &atoms)
{
  sizes.nlocal = atoms.nlocal;
  sizes.natoms = atoms.nlocal + atoms.nghost;
  sizes.stride = (sizes.natoms + FUSE_INTERLEAVE - 1) / FUSE_INTERLEAVE * FUSE_INTERLEAVE;
  dynamic = false;
  if (may_have_crossed) crossings.zero();
  may_have_crossed = false;
  state.reserve(sizeof(double) * STATE_ROWS * sizes.stride);
  labels.reserve(sizeof(int) * LABEL_ROWS * sizes.stride);
  hold.reserve(sizeof(double) * 3 * sizes.stride);
  crossings.reserve(sizeof(int64) * sizes.nlocal);
  reserve_answers(FORCE_ROWS);
  device.launch(rows_variant(), "number_atoms", sizes.natoms, {sizes, *labels});
  upload(Field::Position, atoms.x);
  upload(Label::Type, atoms.type);
}

Array &AtomRows::group_of(Field field)
{
  Array *const groups[] = {&state, &hold, &answers};
  return *groups[field_rows(field).group];
}

void AtomRows::upload(Field field, const double *values)
{
  const FieldRows rows = field_rows(field);
  const int count = field == Field::Position ? sizes.natoms : sizes.nlocal;
  staging.write(values, sizeof(double) * rows.count * count);
  device.launch(rows_variant(), "import_field", sizes.natoms,
                {sizes, count, rows.first, rows.count, *labels, *staging, *group_of(field)});
  dynamic |= field == Field::Velocity;
  if (field == Field::Position) packed.reset();
}

void AtomRows::upload(Label label, const int *values)
{
  const int row = label == Label::Type ? ROW_TYPE : ROW_MASK;
  const int count = label == Label::Type ? sizes.natoms : sizes.nlocal;
  staging.write(values, sizeof(int) * count);
  device.launch(rows_variant(), "import_label", sizes.natoms,
                {sizes, count, row, *staging, *labels});
  if (label == Label::Type) packed.reset();
}

void AtomRows::download(Field field, double *values)
{
  const FieldRows rows = field_rows(field);
  const std::size_t bytes = sizeof(double) * rows.count * sizes.nlocal;
  staging.reserve(bytes);
  device.launch(rows_variant(), "export_field", sizes.natoms,
                {sizes, rows.first, rows.count, *labels, *group_of(field), *staging});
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

void AtomRows::set_frame(const Frame &next, double mixed_quantum)
{
  if (mixed_quantum != quantum || !std::equal(next.h, next.h + 6, frame.h)) shifts_format.reset();
  frame = next;
  quantum = mixed_quantum;
  packed.reset();
}

void AtomRows::prepare_packing(Precision precision)
{
  const std::size_t bytes = (precision == Precision::Mixed ? 4 : 8) * std::size_t{4} * sizes.stride;
  positions.reserve(bytes);
  if (dynamic) next_positions.reserve(bytes);
  if (shifts_format == precision) return;
  if (precision == Precision::Mixed)
    write_shifts<std::int32_t>(shifts, frame, quantum);
  else
    write_shifts<double>(shifts, frame, quantum);
  shifts_format = precision;
}

void AtomRows::pack(Precision precision)
{
  prepare_packing(precision);
  if (packed == precision) return;
  device.launch(rows_variant(precision), "pack_positions", sizes.natoms,
                {sizes, packing(), *state, *labels, *positions});
  packed = precision;
}

Packing AtomRows::packing() const
{
  return {{frame.lo[0], frame.lo[1], frame.lo[2]}, 1.0 / quantum};
}

}    // namespace fuse::gpu
