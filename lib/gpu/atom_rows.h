#ifndef FUSE_GPU_ATOM_ROWS_H
#define FUSE_GPU_ATOM_ROWS_H

#include "gpu/device.h"

#include <optional>
#include <vector>

namespace fuse::gpu {

// The per-atom values on a device, and their way to and from the host's order.
class AtomRows {
 public:
  explicit AtomRows(Device &device) : device(device) {}

  // Takes positions and types in the host's order.
  void load(const HostAtoms &atoms);
  void take_charge(int columns, int images);
  void upload(Field field, const double *values);
  void upload(Label label, const int *values);
  void download(Field field, double *values);
  std::vector<int64> take_crossings();

  void set_frame(const Frame &next);
  void set_quantum(double mixed_quantum);
  void reserve_answers(int rows) { answers.reserve(sizeof(double) * rows * sizes.stride); }
  // Makes room for packed positions, and makes the images' shifts in their format.
  void prepare_packing(Precision precision);
  // Brings the packed positions up to date.
  void pack(Precision precision);
  void check(const Sweep &sweep, int ntypes) const;
  void note_sort();
  // By host index.
  const Buffer &slots();

  void set_charges(const double *values);
  const Buffer &charges(Precision precision);
  double total_charge = 0.0;    // of the owned atoms, in magnitude

  // For a part of a split potential: takes its members' positions, and gives them its answers.
  void follow(AtomRows &whole, bool on_sites);
  void add_answers_to(AtomRows &whole, int rows);
  void clear_answers(int first, int last);
  // See Force::Share and Force::Moments. The second returns the number of blocks.
  void share(const Vec3 &factors);
  int add_moments(bool on_sites, Array &block_sums);

  Device &device;
  Sizes sizes{};
  Frame frame{};
  Packing packing{{}, 1.0};    // its origin stays put while the box changes
  bool dynamic = false;        // the engine is in charge of the atoms
  bool may_have_crossed = false;
  GhostState ghosts;
  std::optional<Precision> packed;    // of `positions`, while they match the rows

  Array state{device}, labels{device}, hold{device}, answers{device}, extra{device};
  Array positions{device}, next_positions{device}, shifts{device};
  Array crossings{device};    // by host index
  Array status{device};
  Array members{device}, shared{device}, offsets{device};

 private:
  Array &group_of(Field field);

  Array staging{device}, slot_of{device}, charge_by_index{device}, charge_by_slot{device};
  bool has_slots = false;
  std::optional<Precision> charge_format;
  std::optional<Precision> shifts_format;
};

Variant rows_variant(Precision precision = Precision::Double);
Variant parts_variant(Precision precision = Precision::Double);

}    // namespace fuse::gpu

#endif
