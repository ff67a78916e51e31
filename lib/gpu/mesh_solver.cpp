#include "gpu/mesh_solver.h"

#include "plan/rows_for.h"

#include <utility>

namespace fuse::gpu {
namespace {

// Launches go to the side queue for as long as this lives.
class OnSideQueue {
 public:
  explicit OnSideQueue(Runtime &runtime) : runtime(runtime) { runtime.fork(); }
  OnSideQueue(const OnSideQueue &) = delete;
  OnSideQueue &operator=(const OnSideQueue &) = delete;
  ~OnSideQueue() { runtime.leave_side(); }

 private:
  Runtime &runtime;
};

}    // namespace

// See CHARGE_PARAMETERS.
#define FUSE_CHARGE_ARGUMENTS                                                                    \
  atoms.sizes, evaluation.mesh, int{evaluation.on_sites}, *spline, *atoms.state, *atoms.offsets, \
      charges

Variant MeshSolver::variant(const Evaluation &evaluation) const
{
  Variant made = rows_variant(precision);
  made.file = "mesh.cl";
  made.shuffles = shuffles;
  made.order = evaluation.mesh.order;
  made.tally = std::min(evaluation.tally, Tally::Virial);
  return made;
}

void MeshSolver::prepare(const MeshShape &mesh)
{
  const MeshTables::Change change = tables.follow(mesh);
  stale |= change != MeshTables::None;
  if (change >= MeshTables::Windows) windows.write(tables.windows);
  if (change < MeshTables::Grid) return;

  if (spectrum_size(mesh) >= 1 << 29)
    throw std::runtime_error("the PPPM mesh has over 2^30 points");
  points = static_cast<int>(spectrum_size(mesh));
  const double *terms = tables.spline.terms[0], *end = terms + sizeof(MeshSpline) / sizeof(double);
  if (precision == Precision::Mixed)
    spline.write(std::vector<float>(terms, end));
  else
    spline.write(std::vector<double>(terms, end));
  const std::size_t values = 2 * spectrum_size(mesh);
  influence.reserve(sizeof(double) * values);
  fixed.reserve(sizeof(int64) * values);
  spectrum.reserve(real_size * values);
  waves.reserve(3 * real_size * values);
  block_sums.reserve(sizeof(double) * SUMS * blocks_for(points));
  to_waves = device.runtime().transform(mesh.count, 1, real_size, true);
  to_fields = device.runtime().transform(mesh.count, 3, real_size, false);
}

void MeshSolver::spread(const Evaluation &evaluation, const Buffer &charges)
{
  // Not even all charges on one point would overflow.
  const double to_fixed = std::ldexp(1.0, 61 - std::ilogb(std::max(atoms.total_charge, 1e-9)));
  device.launch(variant(evaluation), "spread_charges",
                static_cast<std::size_t>(atoms.sizes.nlocal) * evaluation.mesh.order,
                {FUSE_CHARGE_ARGUMENTS, to_fixed, evaluation.step, *fixed, results.trouble_log()});
  device.launch(variant(evaluation), "convert_charges", 2 * spectrum_size(evaluation.mesh),
                {2 * points, 1.0 / to_fixed, *fixed, *spectrum});
}

void MeshSolver::find_fields(const Evaluation &evaluation, int first_row)
{
  device.launch(variant(evaluation), "respond", points,
                {evaluation.mesh, points, first_row, int{std::exchange(stale, false)}, *windows,
                 *influence, *spectrum, *waves, *block_sums});
  to_fields->run(*waves);
}

void MeshSolver::solve(const Evaluation &evaluation)
{
  prepare(evaluation.mesh);
  const Buffer &charges = atoms.charges(precision);
  if (evaluation.ranks) {
    spread(evaluation, charges);
    on_host.resize(2 * real_size * points);
    spectrum.read(on_host.data(), on_host.size());
    evaluation.ranks->add_up(on_host.data(), on_host.size() / real_size, precision);
    spectrum.write(on_host);
  }
  const OnSideQueue side(device.runtime());
  if (!evaluation.ranks) spread(evaluation, charges);
  to_waves->run(*spectrum);
  find_fields(evaluation, ROW_F);
}

void MeshSolver::gather(const Evaluation &evaluation)
{
  const Buffer &charges = atoms.charges(precision);
  const int rows = rows_for(evaluation.tally);
  for (int first = ROW_F; first < rows; first += 3) {
    if (first != ROW_F) {
      const OnSideQueue side(device.runtime());
      find_fields(evaluation, first);
    }
    device.runtime().join();
    device.launch(variant(evaluation), "gather_fields", atoms.sizes.nlocal,
                  {FUSE_CHARGE_ARGUMENTS, first, 2 * points, *waves, *atoms.answers});
  }
  results.add(block_sums, static_cast<int>(blocks_for(points)),
              evaluation.tally == Tally::None ? 0 : SUMS);
}

}    // namespace fuse::gpu
