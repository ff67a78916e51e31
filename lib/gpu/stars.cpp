#include "gpu/stars.h"

#include "plan/rows_for.h"

#include <cmath>
#include <utility>

namespace fuse::gpu {

void Stars::set_potential(const Potential &layer)
{
  potential = layer;
  const auto store = [this](Precision precision, const auto &own, const auto &listed) {
    Tables &to = tables[std::to_underlying(precision)];
    to.pairs.write(own.pairs.records);
    to.triples.write(own.triples.records);
    to.reach_sq.write(own.reach_sq.records);
    to.listed.write(listed.values);
    row_length = listed.stride;
  };
  store(Precision::Mixed, layer.star_tables<float>(), layer.own_list_table<float>());
  store(Precision::Double, layer.star_tables<double>(), layer.own_list_table<double>());
  elements.write(layer.triplets()->element_of_type);
}

Variant Stars::variant(const NeighborLists &neighbors, Precision precision, Tally tally) const
{
  Variant made = rows_variant(precision);
  made.file = "stars.cl";
  made.links = neighbors.has_links();
  made.uniform = potential.triplets()->elements == 1;
  made.sides[VDW] = {potential.formula(VDW), 0, true};
  made.tally = tally == Tally::Virial ? Tally::Global : tally;
  return made;
}

// Few terms are larger than this.
double Stars::unit() const
{
  return std::ldexp(16.0, std::ilogb(potential.triplets()->energy));
}

void Stars::list(const NeighborLists &neighbors)
{
  const Sizes &sizes = atoms.sizes;
  if (!sizes.nlocal) return;
  const Precision precision = atoms.packed.value_or(Precision::Double);
  atoms.pack(precision);
  packed.reserve(4 * sizeof(int) * sizes.groups * sizes.stride);
  lengths.reserve(sizeof(int) * sizes.stride);
  device.launch(variant(neighbors, precision, Tally::None), "pack_lists", sizes.nlocal,
                {sizes, row_length, *atoms.positions, *atoms.shifts,
                 *tables[std::to_underlying(precision)].listed, *neighbors.lists,
                 *neighbors.lengths, *packed, *lengths, *longest});
  room = longest.first<int>(1)[0];
}

void Stars::add(const NeighborLists &neighbors, HaloBuffers &halo, Precision precision, Tally tally)
{
  const bool mixed = precision == Precision::Mixed;
  const Sizes &sizes = atoms.sizes;
  const std::size_t resident = std::size_t{1} * FUSE_STAR_BLOCKS(mixed) * device.info().processors;
  const std::size_t threads = FUSE_BLOCK * std::min(blocks_for(sizes.nlocal), resident);
  const int width = rows_for(tally);
  spokes.reserve((mixed ? sizeof(float) : sizeof(double)) * (SPOKE_ANSWERS + width) * room *
                 threads);
  spoke_ends.reserve(sizeof(int) * room * threads);
  sums.reserve(2 * sizeof(int64) * (tally == Tally::None ? FORCE_ROWS : ANSWER_ROWS) *
               sizes.stride);

  // Sums are in the units of mixed precision, whose lengths are near the potential's own.
  const Scales scales = potential.scales(precision);
  const StarArgs args{scales.quantum / scales.length, scales.energy / unit(),
                      potential.scales(Precision::Mixed).length / scales.length,
                      potential.triplets()->elements, 0};
  const Tables &own = tables[std::to_underlying(precision)];
  const Variant kernels = variant(neighbors, precision, tally);
  device.launch(kernels, "add_stars", threads,
                {sizes, args, *atoms.positions, *atoms.shifts, *elements, *own.reach_sq, *own.pairs,
                 *own.triples, *packed, *lengths, *spokes, *spoke_ends, *sums});

  const Halo *relay = atoms.ghosts.relay;
  if (!relay) return;
  device.launch(kernels, "take_ghost_sums", relay->images.size(),
                {sizes, width, atoms.slots(), *sums, halo.room_for_ghosts(width)});
  const Buffer &returned = halo.send_back();
  device.launch(kernels, "add_ghost_sums", relay->sent.size(),
                {sizes, width, static_cast<int>(relay->sent.size()), halo.sent_atoms(),
                 atoms.slots(), returned, *sums});
}

}    // namespace fuse::gpu
