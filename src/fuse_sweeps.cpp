#include "fuse_sweeps.h"

#include "atom.h"
#include "force.h"
#include "fuse_driver.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_lists.h"
#include "fuse_mesh.h"
#include "fuse_terms.h"
#include "kspace.h"
#include "split.h"
#include "update.h"

#include <algorithm>

using namespace LAMMPS_NS;
using Piece = fuse::Force;

namespace {

// Adds a per-atom tally to a style's array. A site's is shared out as its force is, in part to
// LAMMPS's ghosts.
void add_per_atom(FuseDriver &driver, fuse::Field field, bool on_sites, Atom *atom, double weight,
                  double *to)
{
  if (!to) return;
  const std::size_t width = field.count;
  const std::vector<double> &values = driver.fetch(field);
  for (std::size_t n = 0; n < values.size(); n++) to[n] += weight * values[n];
  for (int i = 0; i < atom->nlocal && on_sites; i++)
    for (int n = 1; n <= 2 && atom->type[i] == driver.water()->oxygen; n++) {
      const int hydrogen = atom->map(atom->tag[i] + n);
      if (hydrogen < 0) throw std::runtime_error("TIP4P hydrogen is missing");
      for (std::size_t k = 0; k < width; k++) {
        const double part = 0.5 * weight * driver.water()->share * values[i * width + k];
        to[hydrogen * width + k] += part;
        to[i * width + k] -= part;
      }
    }
}

}    // namespace

FuseMesh *FuseMesh::of(LAMMPS *lmp)
{
  auto *style = dynamic_cast<FuseMeshStyle *>(lmp->force->kspace);
  return style && style->mesh().obstacle().empty() ? &style->mesh() : nullptr;
}

FuseSweeps::FuseSweeps(LAMMPS *lmp, FuseDriver &driver, fuse::Planner &planner, int eflag,
                       int vflag, FuseStyles styles) :
    Pointers(lmp), driver(driver), planner(planner), eflag(eflag), vflag(vflag),
    uncleared(std::make_shared<FuseStyles>(std::move(styles)))
{
}

fuse::Evaluation FuseSweeps::evaluation(Piece piece, int which) const
{
  fuse::Evaluation made;
  made.force = piece;
  made.which = which;
  made.step = update->ntimestep;
  if (piece == Piece::Terms) made.box = fuse_box_frame(lmp);
  return made;
}

// A sweep that leaves the forces alone.
void FuseSweeps::add_step(fuse::Evaluation step, fuse::Planner::Delivery delivery)
{
  step.writes_forces = false;
  step.adds = has_forces;
  planner.add_forces(step, std::move(delivery));
}

void FuseSweeps::add(fuse::Evaluation forces, const FuseStyles &recipients, Finish finish)
{
  forces.adds = std::exchange(has_forces, true);
  forces.tally = recipients.empty() ? fuse::Tally::None : fuse_tally_for(eflag, vflag);
  if (forces.tally == fuse::Tally::None) return planner.add_forces(forces);

  planner.add_forces(
      forces,
      [&driver = driver, atom = atom, uncleared = uncleared, eflag = eflag, vflag = vflag,
       on_sites = forces.on_sites, weight = forces.weight, recipients,
       finish = std::move(finish)](const double *totals) {
        for (const FuseStyle &style : std::exchange(*uncleared, {}))
          fuse_start_tallies(style, eflag, vflag);
        for (const FuseStyle &style : recipients) {
          const FuseTallies tallies(style);
          const double factor = style == recipients.front() ? 1.0 : weight;
          tallies.add(totals, factor);
          add_per_atom(driver, fuse::ENERGY, on_sites, atom, factor, tallies.atom_energy);
          add_per_atom(driver, fuse::VIRIAL, on_sites, atom, factor, tallies.atom_virial);
        }
        if (finish) finish(totals);
      });
  // The next sweep would replace the per-atom tallies.
  if (forces.tally == fuse::Tally::PerAtom) planner.wait();
}

void FuseSweeps::add_part(int part, const FuseLayer &layer)
{
  fuse::Evaluation pairs = evaluation(Piece::Pairs, part);
  pairs.layer = layer.index;
  pairs.weight = layer.weight;

  if (layer.special_lj) std::copy_n(layer.special_lj, 4, pairs.special_weight.begin());
  std::copy_n(layer.special_coul, 4, pairs.special_coulomb.begin());
  if (const FuseFluid *fluid = layer.fluid) {
    if (!fluid->is_due()) return;
    pairs.fluid = fluid->arguments(layer);
    pairs.fluid->adds_rates = has_rates;
    has_rates |= (fluid->writes() & fuse::WITH_RATES) != 0;
    if (!fluid->is(fuse::FLUID_PUSHING)) return add_step(pairs);
  }
  const bool charged =
      driver.split().parts()[part].potential->layer(layer.index).has(fuse::COULOMB);
  pairs.on_sites = charged && driver.water();
  FuseStyles recipients{layer.style};
  if (layer.hybrid) recipients.emplace_back(layer.hybrid);
  if (!charged || !eflag || layer.self_energy == 0.0) return add(pairs, recipients);

  add(pairs, recipients, [atom = atom, layer, recipients](const double *) {
    for (const FuseStyle &style : recipients) {
      const FuseTallies tallies(style);
      const double self = layer.self_energy * (style == recipients.front() ? 1.0 : layer.weight);
      for (int i = 0; i < atom->nlocal; i++) {
        const double energy = self * atom->q[i] * atom->q[i];
        if (tallies.coulomb) *tallies.coulomb += energy;
        if (tallies.atom_energy) tallies.atom_energy[i] += energy;
      }
    }
  });
}

void FuseSweeps::add_terms(bool of_fix)
{
  const FuseTermSets &terms = driver.terms();
  for (std::size_t n = 0; n < terms.sets.size(); n++) {
    const FuseStyles &recipients = terms.recipients[n];
    // All ranks have to make the same sweeps, since any of them can be the one to fetch the ghosts.
    if (recipients.empty() || std::holds_alternative<Fix *>(recipients.front()) != of_fix ||
        !driver.lists().has_terms(n))
      continue;
    add(evaluation(Piece::Terms, static_cast<int>(n)), recipients);
    driver.count_kernel(terms.sets[n].info().name);
  }
}

// Returns the sweep that is to gather.
fuse::Evaluation FuseSweeps::start_mesh(FuseMesh &mesh, fuse::Evaluation solve)
{
  solve.on_sites = driver.water() != nullptr;
  if (mesh.has_slab()) {
    fuse::Evaluation moments = solve;
    moments.force = Piece::Moments;
    moments.tally = fuse::Tally::Virial;
    const auto sums = std::make_shared<std::array<double, 2>>();
    add_step(moments, [sums](const double *found) { std::copy_n(found, 2, sums->begin()); });
    planner.wait();
    mesh.take_moments(sums->data(), solve);
  }
  add_step(solve);
  driver.count_kernel(solve.ranks && solve.ranks->brick() ? "pppm_distributed" : "pppm");
  solve.force = Piece::Gather;
  return solve;
}

void FuseSweeps::gather_mesh(FuseMesh &mesh, const fuse::Evaluation &gather)
{
  const double *inv = gather.mesh.h_inv;
  add(gather, {force->kspace},
      [&mesh, volume = 1.0 / (inv[0] * inv[1] * inv[2])](const double *totals) {
        mesh.finish(totals, volume);
      });
}

// The forces so far are all on sites.
void FuseSweeps::return_site_forces()
{
  fuse::Evaluation share = evaluation(Piece::Share);
  share.share = {0.0, 0.0, 1.0};
  add_step(share);
  add(evaluation(Piece::Terms, 1), {});
}

// With nothing to add, the forces and the results still have to be cleared.
void FuseSweeps::add_nothing()
{
  add(evaluation(Piece::Nothing), FuseStyles(*uncleared));
}

void FuseSweeps::add_forces(const std::vector<FuseLayer> &layers, FuseMesh *mesh, bool whole)
{
  has_rates = !whole;
  const bool sites = driver.water() != nullptr;
  if (sites) add_step(evaluation(Piece::Terms, 0));
  fuse::Evaluation on_mesh = evaluation(Piece::Solve);
  on_mesh.tally = fuse_tally_for(eflag, vflag);
  if (mesh && !mesh->describe(on_mesh)) mesh = nullptr;
  if (mesh) on_mesh = start_mesh(*mesh, on_mesh);

  // The parts go from the last to the first, which can have the step's pass as its tail.
  const std::vector<fuse::Split::Part> &parts = driver.split().parts();
  const auto add_parts = [&](bool on_sites) {
    for (int n = static_cast<int>(parts.size()) - 1; n >= 0; n--)
      if (!parts[n].potential->name().empty() &&
          on_sites == (sites && parts[n].potential->has(fuse::COULOMB)))
        for (const FuseLayer &layer : layers) add_part(n, layer);
  };
  if (sites) {
    add_parts(true);
    if (mesh) gather_mesh(*mesh, on_mesh);
    if (has_forces) return_site_forces();
  }
  if (whole) add_terms(false);
  add_parts(false);
  if (mesh && !sites) gather_mesh(*mesh, on_mesh);

  if (!has_forces) add_nothing();
}

void FuseSweeps::add_constraints(const fuse::Vec3 &share)
{
  has_forces = true;
  fuse::Evaluation step = evaluation(Piece::Share);
  step.share = share;
  add_step(step);
  add_terms(true);
}
