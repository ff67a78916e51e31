#include "cpu/atom_rows.h"

#include "cpu/parallel.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace fuse::cpu {

std::size_t AtomRows::padded() const
{
  return (static_cast<std::size_t>(count) / BLOCK_SLOTS + 1) * BLOCK_SLOTS;
}

void AtomRows::load(const HostAtoms &atoms)
{
  nlocal = atoms.nlocal;
  owned = nlocal;
  count = natoms = atoms.nlocal + atoms.nghost;
  dynamic = false;
  ncolumns = 0;
  images = -1;
  crossings.clear();
  ghosts = {};
  for (int k = 0; k < 3; k++) state[ROW_X + k].reserve(padded());
  for (auto &row : labels) row.reserve(padded());
  std::iota(labels[ROW_INDEX].data(), labels[ROW_INDEX].data() + count, 0);
  upload(POSITION, atoms.x);
  upload(Label::Type, atoms.type);
  ghosts = {atoms.halo, atoms.relay, 0};
}

void AtomRows::take_charge(int columns, int first_image)
{
  dynamic = true;
  ncolumns = columns;
  images = first_image;
  for (int r = ROW_V; r < STATE_ROWS; r++) state[r].reserve(padded());
  for (int c = 0; c < ncolumns; c++) extra[c].reserve(padded());
  reserve_answers(FORCE_ROWS);
}

bool AtomRows::wrap(const Frame &frame)
{
  crossings.resize(nlocal);
  std::atomic<bool> inside{true};
  for_each_range(threads, count, [&](int begin, int end) {
    double *const x[3] = {state[ROW_X].data(), state[ROW_X + 1].data(), state[ROW_X + 2].data()};
    for (int s = begin; s < end; s++) {
      double at[3] = {x[0][s], x[1][s], x[2][s]};
      bool stays = !frame.tilted;
      for (int k = 0; k < 3; k++) stays &= (at[k] >= frame.lo[k]) & (at[k] < frame.hi[k]);
      const int index = labels[ROW_INDEX][s];
      if (stays || index < 0) continue;
      int back[3];
      const bool wrapped = wrap_into_box(&frame, at, back);
      if (!wrapped) inside = false;
      if (!wrapped || !(back[0] || back[1] || back[2])) continue;
      crossings[index] += pack_crossings(back);
      double gain[3] = {};
      if (labels[ROW_MASK][s] & frame.flow_group) add_edges(frame.h_rate, back, gain);
      for (int k = 0; k < 3; k++) {
        x[k][s] = at[k];
        state[ROW_V + k][s] += gain[k];
        if (images >= 0) extra[images + k][s] -= back[k];
      }
    }
  });
  return inside;
}

template <class T>
void AtomRows::permute_row(ZeroedArray<T> &row, ZeroedArray<T> &to, const int *source)
{
  to.reserve(padded());
  for_each_range(threads, count, [from = row.data(), out = to.data(), source](int begin, int end) {
    for (int s = begin; s < end; s++) out[s] = from[source[s]];
  });
  std::fill(to.data() + count, to.data() + padded(), T{});
}

std::array<std::uint64_t *, 2> AtomRows::sorting_space()
{
  for (auto &row : hold) row.reserve(padded());
  return {reinterpret_cast<std::uint64_t *>(hold[0].data()),
          reinterpret_cast<std::uint64_t *>(hold[1].data())};
}

void AtomRows::permute(const Grid &grid)
{
  const int *source = grid.sources().data();
  count = grid.clusters() * CLUSTER;
  ZeroedArray<double> &spare = hold[0];
  for (int r = ROW_V; r < STATE_ROWS && dynamic; r++) {
    permute_row(state[r], spare, source);
    std::swap(state[r], spare);
  }
  for (int c = 0; c < ncolumns; c++) {
    permute_row(extra[c], spare, source);
    std::swap(extra[c], spare);
  }
  for (int k = 0; k < 3; k++) {
    permute_row(state[ROW_X + k], hold[k], source);
    state[ROW_X + k].reserve(padded());
  }
  for_each_range(threads, static_cast<int>(padded()), [&](int begin, int end) {
    for (int k = 0; k < 3; k++)
      std::copy_n(hold[k].data() + begin, end - begin, state[ROW_X + k].data() + begin);
  });
  if (dynamic) reserve_answers(FORCE_ROWS);
  for (int r = 0; r < (dynamic ? LABEL_ROWS : ROW_MASK); r++) {
    permute_row(labels[r], spare_label, source);
    std::swap(labels[r], spare_label);
  }
  labels[ROW_MASK].reserve(padded());
  for_each_range(threads, grid.clusters(), [&](int begin, int end) {
    for (int c = begin; c < end; c++)
      for (int a = CLUSTER - 1; !(grid.occupied()[c] >> a & 1); a--) {
        labels[ROW_INDEX][c * CLUSTER + a] = -1;
        labels[ROW_MASK][c * CLUSTER + a] = 0;
      }
  });
  owned = grid.owned_clusters() * CLUSTER;
  slot_of.clear();
  forget_sorted_charges();
}

const int *AtomRows::slots_by_index()
{
  if (slot_of.empty()) {
    // Padding writes to the spare entry at the front.
    slot_of.resize(natoms + 1);
    for (int s = 0; s < count; s++) slot_of[labels[ROW_INDEX][s] + 1] = s;
  }
  return slot_of.data() + 1;
}

void AtomRows::set_charges(const double *values)
{
  charge_by_index.assign(values, values + natoms);
  forget_sorted_charges();
}

template <class T> const T *AtomRows::charges()
{
  auto &[sorted, current] = std::get<Charges<T>>(charge_by_slot);
  sorted.reserve(padded());
  for (int s = 0; s < count && !current; s++)
    sorted[s] =
        labels[ROW_INDEX][s] < 0 ? T{} : static_cast<T>(charge_by_index[labels[ROW_INDEX][s]]);
  current = true;
  return sorted.data();
}
template const float *AtomRows::charges();
template const double *AtomRows::charges();

void AtomRows::follow(AtomRows &whole, const std::vector<int> &members, bool on_sites)
{
  const int *const there = whole.slots_by_index(), *const index = labels[ROW_INDEX].data();
  for_each_range(threads, count, [&](int begin, int end) {
    for (int s = begin; s < end; s++) {
      const int from = there[members[index[index[s] < 0 ? s - s % CLUSTER : s]]];
      for (int k = 0; k < 3; k++)
        state[ROW_X + k][s] =
            whole.state[ROW_X + k][from] + (on_sites ? whole.offsets[k][from] : 0.0);
    }
  });
}

void AtomRows::add_answers_to(AtomRows &whole, const std::vector<int> &members, int rows) const
{
  const int *const there = whole.slots_by_index(), *const index = labels[ROW_INDEX].data();
  for_each_range(threads, owned, [&](int begin, int end) {
    for (int s = begin; s < end; s++) {
      if (index[s] < 0) continue;
      const int to = there[members[index[s]]];
      for (int r = 0; r < rows; r++) whole.answers[r][to] += answers[r][s];
    }
  });
}

void AtomRows::share(const Vec3 &factors)
{
  for (auto &row : shared) row.reserve(padded());
  for_each_range(threads, owned, [&](int begin, int end) {
    // Atoms that the host moves have no velocities or masses here, and then only forces are shared.
    const auto [of_v, of_a, of_f] = factors;
    const double *const inverse_mass = state[ROW_INVERSE_MASS].data();
    for (int k = 0; k < 3; k++) {
      const double *const f = answers[ROW_F + k].data();
      const double *const v = dynamic ? state[ROW_V + k].data() : f,
                          *const per_mass = dynamic ? inverse_mass : f;
      double *__restrict out = shared[k].data();
      for (int s = begin; s < end; s++)
        out[s] = shared_value(of_v, of_a, of_f, v[s], per_mass[s], f[s]);
    }
    if (of_f == 0.0) std::copy(inverse_mass + begin, inverse_mass + end, shared[3].data() + begin);
  });
  relay(shared, SHARED_ROWS);
}

void AtomRows::add_moments(bool on_sites, double *totals)
{
  const double *const q = charges<double>(), *const z = state[ROW_X + 2].data();
  for (int s = 0; s < owned; s++)
    for (int n = 0; n < 2; n++)
      totals[n] += charge_moment(n + 1, q[s], z[s], on_sites ? offsets[2][s] : 0.0);
}

ZeroedArray<double> *AtomRows::rows_of(Field field)
{
  ZeroedArray<double> *const groups[] = {state, hold, answers, extra};
  return groups[field.group] + field.first;
}

// Calls copy(value in a row, place in the host's array) for the atoms below `limit`.
template <class Copy> void AtomRows::for_each_value(Field field, unsigned limit, Copy copy)
{
  const auto loop = [&](auto width) {
    for_each_range(threads, limit > static_cast<unsigned>(nlocal) ? count : owned,
                   [&](int begin, int end) {
                     const int *const index = labels[ROW_INDEX].data();
                     double *rows[width];
                     // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a field fits its group
                     for (std::size_t k = 0; k < width; k++) rows[k] = rows_of(field)[k].data();
                     for (int s = begin; s < end; s++)
                       if (static_cast<unsigned>(index[s]) < limit)
                         for (std::size_t k = 0; k < width; k++)
                           copy(rows[k][s], index[s] * width + k);
                   });
  };
  // With a constant width, the rows' addresses stay in registers.
  if (field.count == 1) return loop(std::integral_constant<std::size_t, 1>());
  if (field.count == 3) return loop(std::integral_constant<std::size_t, 3>());
  loop(std::integral_constant<std::size_t, VIRIAL.count>());
}

void AtomRows::upload(Field field, const double *values)
{
  if (field == POSITION) ghosts.note_moved();
  for_each_value(field, field == POSITION && !ghosts.halo ? natoms : nlocal,
                 [values](double &ours, std::size_t place) { ours = values[place]; });
}

void AtomRows::upload(Label label, const int *values)
{
  const bool types = label == Label::Type;
  int *row = labels[types ? ROW_TYPE : ROW_MASK].data();
  const unsigned limit = types && !ghosts.halo ? natoms : nlocal;
  if (types) ghosts.note_retyped();
  for_each_range(threads, count, [&](int begin, int end) {
    const int *index = labels[ROW_INDEX].data();
    for (int s = begin; s < end; s++)
      row[s] = static_cast<unsigned>(index[s]) < limit ? values[index[s]] - types : 0;
  });
  std::fill(row + count, row + padded(), 0);
}

void AtomRows::download(Field field, double *values)
{
  for_each_value(field, field == LIST_POSITION ? natoms : nlocal,
                 [values](double ours, std::size_t place) { values[place] = ours; });
}

std::vector<int64> AtomRows::take_crossings()
{
  return std::exchange(crossings, {});
}

void AtomRows::reserve_answers(int rows)
{
  for (int r = 0; r < rows; r++) answers[r].reserve(padded());
}

void AtomRows::clear_answers(int first, int last)
{
  reserve_answers(last);
  // One thread alone would draw all these lines out of the others' caches.
  for_each_range(threads, owned, [&](int begin, int end) {
    for (int r = first; r < last; r++) std::fill_n(answers[r].data() + begin, end - begin, 0.0);
  });
}

void AtomRows::clear_offsets()
{
  for (auto &row : offsets) {
    row.reserve(padded());
    std::fill_n(row.data(), count, 0.0);
  }
}

void AtomRows::relay(ZeroedArray<double> *rows, int width)
{
  relay(
      width,
      [=](int slot, double *out) {
        for (int k = 0; k < width; k++) out[k] = rows[k][slot];
      },
      [=](int slot, const double *in) {
        for (int k = 0; k < width; k++) rows[k][slot] = in[k];
      });
}

void AtomRows::relay_back(ZeroedArray<double> *rows, int width)
{
  const int *const slots = slots_by_index();
  const std::vector<int> &sent = ghosts.relay->sent;
  outgoing.resize(static_cast<std::size_t>(natoms - nlocal) * width);
  incoming.resize(sent.size() * width);
  for (std::size_t n = 0; n * width < outgoing.size(); n++)
    for (int k = 0; k < width; k++) outgoing[n * width + k] = rows[k][slots[nlocal + n]];
  ghosts.relay->send_back(outgoing.data(), incoming.data(), width);
  for (std::size_t n = 0; n < sent.size(); n++)
    for (int k = 0; k < width; k++) rows[k][slots[sent[n]]] += incoming[n * width + k];
}

bool AtomRows::send_halo()
{
  halo_width = ghosts.take_width();
  if (!halo_width) return false;
  const std::vector<int> &sent = ghosts.halo->sent;
  const int *const slots = slots_by_index();
  outgoing.resize(sent.size() * halo_width);
  incoming.resize(ghosts.halo->images.size() * halo_width);
  for_each_range(threads, static_cast<int>(sent.size()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; n++) {
      const int s = slots[sent[n]];
      for (int k = 0; k < 3; k++) outgoing[n * halo_width + k] = state[ROW_X + k][s];
      if (halo_width > 3) outgoing[n * halo_width + 3] = labels[ROW_TYPE][s];
    }
  });
  ghosts.halo->start(outgoing.data(), incoming.data(), halo_width);
  return true;
}

void AtomRows::receive_halo()
{
  ghosts.halo->finish();
  double shifts[FUSE_IMAGES][3];
  image_shifts(ghosts.halo->box(), 1.0, shifts);
  const std::vector<int> &seen_in = ghosts.halo->images;
  const int *const slots = slots_by_index();
  for_each_range(threads, natoms - nlocal, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; n++) {
      const int s = slots[nlocal + n];
      for (int k = 0; k < 3; k++)
        state[ROW_X + k][s] = incoming[n * halo_width + k] + shifts[seen_in[n]][k];
      if (halo_width > 3) labels[ROW_TYPE][s] = static_cast<int>(incoming[n * halo_width + 3]);
    }
  });
}

void AtomRows::check(const Pass &pass, int ntypes) const
{
  const auto copy = [this](int row) {
    return std::vector<int>(labels[row].data(), labels[row].data() + count);
  };
  check_rows(pass, copy(ROW_INDEX), copy(ROW_TYPE), natoms, ntypes, ncolumns, images);
  const auto check_room = [this](const ZeroedArray<double> *rows, int used) {
    for (int r = 0; r < used; r++)
      if (rows[r].bytes() < static_cast<double>(sizeof(double) * padded()))
        throw std::logic_error("a row is too short");
  };
  check_room(state, pass.stages.empty() ? ROW_V : STATE_ROWS);
  check_room(hold, 3);
  check_room(extra, ncolumns);
}

BlockRows AtomRows::rows_from(int cluster) const
{
  const std::size_t first = static_cast<std::size_t>(cluster) * CLUSTER;
  const auto start = [first](const auto &row) { return row.data() ? row.data() + first : nullptr; };
  BlockRows rows;
  for (int r = 0; r < STATE_ROWS; r++) rows.state[r] = start(state[r]);
  for (int r = 0; r < ANSWER_ROWS; r++) rows.answers[r] = start(answers[r]);
  for (int k = 0; k < 3; k++) rows.hold[k] = start(hold[k]);
  for (int c = 0; c < ncolumns; c++) rows.extra[c] = start(extra[c]);
  rows.images = images;
  rows.type = start(labels[ROW_TYPE]);
  rows.mask = start(labels[ROW_MASK]);
  return rows;
}

Grid::Slots AtomRows::slots() const
{
  return {{state[ROW_X].data(), state[ROW_X + 1].data(), state[ROW_X + 2].data()},
          labels[ROW_INDEX].data(),
          count,
          nlocal,
          natoms};
}

double AtomRows::bytes() const
{
  double total = spare_label.bytes();
  for (const auto &row : state) total += row.bytes();
  for (const auto &row : hold) total += row.bytes();
  for (const auto &row : answers) total += row.bytes();
  for (const auto &row : extra) total += row.bytes();
  for (const auto &row : labels) total += row.bytes();
  return total;
}

}    // namespace fuse::cpu
