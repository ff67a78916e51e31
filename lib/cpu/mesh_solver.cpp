#include "cpu/mesh_solver.h"

#include "cpu/parallel.h"
#include "cpu/real_transform.h"
#include "plan/rows_for.h"

#include <algorithm>
#include <atomic>

namespace fuse::cpu {
namespace {

// Charges and fields are on a brick, so that no stencil wraps. It is either this rank's part of the
// mesh, or all of it and the first few points again.
template <class T> class Solver final : public MeshSolver {
 public:
  explicit Solver(int threads) : threads(threads), placed(threads) {}
  bool solve(const Evaluation &evaluation, AtomRows &atoms) override;
  void gather(const Evaluation &evaluation, AtomRows &atoms, double *totals) override;

 private:
  bool place_charges(const Evaluation &evaluation, AtomRows &atoms);
  MeshInput<T> input(int share) const;
  template <class Body> void for_each_row(int first_plane, int last_plane, Body body) const;
  void fold();
  void respond(int first_row, bool fresh, bool tallies);
  void pull_waves();
  void find_fields(int first_row);

  const int threads;
  MeshShape mesh{};
  MeshTables tables;
  bool stale = true;    // the influence function
  MeshRanks *distributed = nullptr;
  Brick brick{};
  std::int64_t row = 0;    // of the brick; a vector that starts in a row ends in it

  std::vector<std::vector<MeshCharge<T>>> placed;    // by thread
  std::vector<int> counts;
  ZeroedArray<T> charges, fields;                  // on the brick
  ZeroedArray<T> spectrum, waves[3], points[3];    // on the whole mesh
  ZeroedArray<T> pull[3];                          // the factors of the forces' fields
  std::vector<double> influence, exchanged;

  std::array<double, SUMS> sums{};
};

template <class T> bool Solver<T>::place_charges(const Evaluation &evaluation, AtomRows &atoms)
{
  const BlockRows rows = atoms.rows_from(0);
  const double *const q = atoms.charges<double>();
  const long slots = atoms.owned_slots();
  std::atomic<bool> on_mesh{true};
  counts.resize(threads);
  for_each_share(threads, [&](int t) {
    const int begin = static_cast<int>(slots * t / threads),
              end = static_cast<int>(slots * (t + 1) / threads);
    const MeshShape shape = mesh;
    placed[t].resize(std::max<std::size_t>(placed[t].size(), end - begin));
    MeshCharge<T> *out = placed[t].data();
    for (int s = begin; s < end; s++) {
      if (q[s] == 0.0) continue;
      double x[3], place[3];
      int first[3];
      for (int k = 0; k < 3; k++)
        x[k] = rows.state[ROW_X + k][s] + (evaluation.on_sites ? atoms.offsets[k][s] : 0.0);
      bool inside = mesh_place(&shape, x, first, place);
      for (int k = 0; k < 3; k++) {
        first[k] = distributed ? first[k] - brick.first[k] : mesh_wrap(first[k], shape.count[k]);
        inside &= first[k] >= 0 && first[k] + shape.order <= brick.count[k];
      }
      if (!inside) on_mesh = false;
      *out = {{T(place[0]), T(place[1]), T(place[2])},
              T(q[s]),
              s,
              first[2],
              (static_cast<std::int64_t>(first[2]) * brick.count[1] + first[1]) * row + first[0]};
      out += inside;
    }
    counts[t] = static_cast<int>(out - placed[t].data());
  });
  return on_mesh;
}

template <class T> MeshInput<T> Solver<T>::input(int share) const
{
  return {placed[share].data(), counts[share], mesh.order, row,
          row * brick.count[1], &tables.spline};
}

// Calls body(start in the brick, start in the whole mesh) for the brick's rows that wrap into some
// planes of the mesh.
template <class T>
template <class Body>
void Solver<T>::for_each_row(int first_plane, int last_plane, Body body) const
{
  for (std::int64_t z = 0; z < brick.count[2]; z++) {
    const std::int64_t plane = z % mesh.count[2];
    for (int y = 0; y < brick.count[1] && plane >= first_plane && plane < last_plane; y++)
      body((z * brick.count[1] + y) * row,
           (plane * mesh.count[1] + mesh_wrap(y, mesh.count[1])) * 2 * spectrum_row(mesh));
  }
}

template <class T> void Solver<T>::fold()
{
  const std::size_t plane = 2 * spectrum_size(mesh) / mesh.count[2];
  for_each_range(threads, mesh.count[2], [&](int first, int last) {
    std::fill(points[0].data() + first * plane, points[0].data() + last * plane, T{});
    for_each_row(first, last, [&](std::int64_t in_brick, std::int64_t in_mesh) {
      for (int start = 0; start < brick.count[0]; start += mesh.count[0]) {
        const T *__restrict from = charges.data() + in_brick + start;
        T *__restrict to = points[0].data() + in_mesh;
        for (int x = 0, n = std::min(mesh.count[0], brick.count[0] - start); x < n; x++)
          to[x] += from[x];
      }
    });
  });
}

// Makes the sums, and either the factors of the forces' fields or the spectra of three other rows'.
template <class T> void Solver<T>::respond(int first_row, bool fresh, bool tallies)
{
  std::vector<std::array<double, SUMS>> by_plane(mesh.count[2]);
  for_each_range(threads, mesh.count[2], [&](int first, int last) {
    const MeshShape shape = mesh;
    const T *const from = spectrum.data();

    std::size_t n = first * (spectrum_size(shape) / shape.count[2]);
    for (int z = first; z < last; z++) {
      std::array<double, SUMS> total{};
      for (int y = 0; y < shape.count[1]; y++)
        for (int x = 0; x < spectrum_row(shape); x++, n++) {
          const int point[3] = {x, y, z};
          double factors[ANSWER_ROWS + 2] = {};
          mesh_response(&shape, tables.windows.data(), point, fresh, &influence[2 * n], tallies,
                        factors);
          const double re = from[2 * n], im = from[2 * n + 1];
          for (int k = 0; k < 3 && fresh; k++) pull[k][n] = T(factors[ROW_F + k]);
          for (int k = 0; k < 3 && first_row != ROW_F; k++) {
            waves[k][2 * n] = T(factors[first_row + k] * re);
            waves[k][2 * n + 1] = T(factors[first_row + k] * im);
          }
          const double power = spectrum_weight(&shape, point) * (re * re + im * im);
          for (int r = 0; r < 7 && tallies; r++)
            total[SUM_ENERGY + r] += power * factors[ROW_ENERGY + r];
        }
      by_plane[z] = total;
    }
  });
  sums = {};
  for (const auto &plane : by_plane)
    for (int n = 0; n < SUMS; n++) sums[n] += plane[n];
}

template <class T> void Solver<T>::pull_waves()
{
  const std::size_t plane = spectrum_size(mesh) / mesh.count[2];
  for_each_range(threads, mesh.count[2], [&](int first, int last) {
    for (int k = 0; k < 3; k++) {
      const T *__restrict from = spectrum.data(), *__restrict factor = pull[k].data();
      T *__restrict to = waves[k].data();
      for (std::size_t n = first * plane; n < last * plane; n++) {
        to[2 * n] = factor[n] * from[2 * n + 1];
        to[2 * n + 1] = -factor[n] * from[2 * n];
      }
    }
  });
}

// Fills `fields` for three rows, whose spectra are in `waves` unless the mesh is distributed.
template <class T> void Solver<T>::find_fields(int first_row)
{
  const int count = std::min(3, ANSWER_ROWS - first_row);
  for (int k = 0; k < count && distributed; k++) {
    distributed->fetch(first_row + k, exchanged.data());
    for (std::size_t line = 0, n = 0; n < exchanged.size(); line++)
      for (int x = 0; x < brick.count[0]; x++) fields[3 * (line * row + x) + k] = T(exchanged[n++]);
  }
  if (distributed) return;

  const RealTransform<T> back(mesh, false, points[0].data(), waves[0].data());
  for_each_range(std::min(threads, count), count, [&](int first, int last) {
    for (int k = first; k < last; k++) back.run(points[k].data(), waves[k].data());
  });
  for_each_range(threads, mesh.count[2], [&](int first, int last) {
    for_each_row(first, last, [&](std::int64_t in_brick, std::int64_t in_mesh) {
      const T *__restrict a = points[0].data() + in_mesh,
                          *__restrict b = points[1].data() + in_mesh,
                          *__restrict c = points[2].data() + in_mesh;
      T *__restrict to = fields.data() + 3 * in_brick;
      for (std::ptrdiff_t x = 0; x < mesh.count[0]; x++) {
        to[3 * x] = a[x];
        to[3 * x + 1] = b[x];
        to[3 * x + 2] = c[x];
      }
      for (int n = 3 * mesh.count[0]; n < 3 * brick.count[0]; n++)
        to[n] = to[n - 3 * mesh.count[0]];
    });
  });
}

template <class T> bool Solver<T>::solve(const Evaluation &evaluation, AtomRows &atoms)
{
  mesh = evaluation.mesh;
  stale |= tables.follow(mesh) != MeshTables::None;
  const std::optional<Brick> part = evaluation.ranks ? evaluation.ranks->brick() : std::nullopt;
  distributed = part ? evaluation.ranks : nullptr;
  const int more = mesh.order - 1;
  brick =
      part.value_or(Brick{{}, {mesh.count[0] + more, mesh.count[1] + more, mesh.count[2] + more}});
  row = brick.count[0] + (mesh.order > 4 ? 8 : 4) - mesh.order;
  const std::size_t plane = row * brick.count[1], size = plane * brick.count[2];
  charges.reserve(size);
  fields.reserve(3 * size + MESH_OVERREACH);

  const bool on_mesh = place_charges(evaluation, atoms);
  for_each_range(threads, brick.count[2], [&](int first, int last) {
    std::fill(charges.data() + first * plane, charges.data() + last * plane, T{});
    for (int share = 0; share < threads; share++)
      spread_charges(input(share), first, last, charges.data());
  });

  if (distributed) {
    exchanged.resize(brick.size());
    for (std::size_t line = 0; line * row < size; line++)
      std::copy_n(&charges[line * row], brick.count[0], &exchanged[line * brick.count[0]]);
    distributed->solve(exchanged.data(), sums.data());
  } else {
    const std::size_t values = 2 * spectrum_size(mesh);
    spectrum.reserve(values);
    for (int k = 0; k < 3; k++) {
      waves[k].reserve(values);
      points[k].reserve(values);
      pull[k].reserve(values / 2);
    }
    influence.resize(values);
    fold();
    T *const all = points[0].data();
    if (evaluation.ranks) evaluation.ranks->add_up(all, values, PRECISION_OF<T>);
    RealTransform<T>(mesh, true, all, spectrum.data()).run(all, spectrum.data());
    const bool tallies = evaluation.tally != Tally::None;
    if (stale || tallies) respond(ROW_F, std::exchange(stale, false), tallies);
    pull_waves();
  }
  find_fields(ROW_F);
  return on_mesh;
}

template <class T>
void Solver<T>::gather(const Evaluation &evaluation, AtomRows &atoms, double *totals)
{
  if (evaluation.tally != Tally::None) std::ranges::copy(sums, totals);
  const MeshShape &shape = evaluation.mesh;
  const BlockRows rows = atoms.rows_from(0);
  const int nrows = rows_for(evaluation.tally);
  for (int first = ROW_F; first < nrows; first += 3) {
    if (first != ROW_F && !distributed) respond(first, false, true);
    if (first != ROW_F) find_fields(first);
    for_each_share(threads, [&](int t) {
      gather_fields(input(t), fields.data(), std::min(3, nrows - first), shape.to_answer + first,
                    rows.answers + first);
    });
  }

  if (shape.slab_force == 0.0 && shape.slab_stiffness == 0.0) return;
  const double *const q = atoms.charges<double>();
  for (int s = 0; s < atoms.owned_slots(); s++)
    rows.answers[ROW_F + 2][s] += q[s] * slab_field(&shape, rows.state[ROW_X + 2][s]);
}

}    // namespace

std::unique_ptr<MeshSolver> MeshSolver::make(Precision precision, int threads)
{
  if (precision == Precision::Mixed) return std::make_unique<Solver<float>>(threads);
  return std::make_unique<Solver<double>>(threads);
}

}    // namespace fuse::cpu
