#include "fuse_mirror.h"

#include "atom.h"
#include "atom_vec.h"
#include "comm.h"
#include "domain.h"
#include "fuse_driver.h"
#include "fuse_fluid.h"
#include "fuse_host_data.h"
#include "fuse_lists.h"
#include "modify.h"
#include "neighbor.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using fuse::USES_F;
using fuse::USES_FIELDS;
using fuse::USES_V;
using fuse::USES_X;

FuseMirror::FuseMirror(LAMMPS *lmp, FuseDriver &driver, bool poisons) :
    lmp(lmp), atom(lmp->atom), domain(lmp->domain), driver(driver), engine(driver.engine()),
    poisons(poisons)
{
}

std::array<FuseMirror::Part, 3> FuseMirror::parts() const
{
  return {{{USES_X, fuse::POSITION, fuse_flat(atom->x)},
           {USES_V, fuse::VELOCITY, fuse_flat(atom->v)},
           {USES_F, fuse::FORCE, fuse_flat(atom->f)}}};
}

void FuseMirror::load(const fuse::Columns &columns)
{
  engine.take_charge(columns.count(), columns.images);
  fuse_upload_masses(atom, engine);
  engine.upload(fuse::Label::Mask, atom->mask);
  fuse_upload_columns(columns, ~std::uint64_t{0}, atom->nlocal, engine);
  fields = columns;
  fields.sources.resize(columns.sinks.size());
  on_host = ALL;
  in_engine = USES_X | USES_FIELDS;
}

void FuseMirror::to_engine(unsigned wanted)
{
  for (const Part &part : parts())
    if (wanted & ~in_engine & part.bit) engine.upload(part.field, part.host);
  if (wanted & ~in_engine & USES_FIELDS) fuse_upload_columns(fields, ~0U, atom->nlocal, engine);
  in_engine |= wanted & ALL;
}

void FuseMirror::engine_changed(unsigned changed)
{
  for (const Part &part : parts())
    if (poisons && changed & on_host & part.bit)
      std::fill_n(
          part.host,
          3 * static_cast<std::size_t>(atom->nlocal + (part.bit == USES_X ? atom->nghost : 0)),
          NAN);
  if (poisons && changed & on_host & USES_FIELDS)
    for (const fuse::Columns::Sink &sink : fields.sinks)
      sink(0, atom->nlocal, std::vector<double>(atom->nlocal, NAN).data());
  in_engine |= changed & ALL;
  on_host &= ~changed;
  if (changed & USES_X) ghosts_are_current = false;
}

void FuseMirror::host_changed(unsigned changed)
{
  in_engine &= ~changed;
  if (changed & USES_X) ghosts_are_current = false;
}

void FuseMirror::run(const fuse::Sweep &sweep)
{
  const fuse::Evaluation *forces = sweep.forces ? &*sweep.forces : nullptr;
  const unsigned made = forces && forces->writes_forces ? USES_F : 0;
  const bool is_fluid = forces && forces->fluid;
  unsigned reads = (sweep.pass.reads() & ~made) | (forces || sweep.pass.watches() ? USES_X : 0);
  if (forces && forces->adds) reads |= USES_F;
  if (forces && forces->share[0] != 0.0) reads |= USES_V;
  if (is_fluid) reads |= USES_V | USES_FIELDS;
  to_engine(reads);

  if (if_triggered) presumed.push_back(sweep);
  if (!if_triggered || !forces || !forces->has_tail()) {
    engine.run(sweep);
  } else {
    const std::function<void()> reneighbor_now = std::exchange(if_triggered, nullptr);
    const std::vector<fuse::Sweep> again = std::exchange(presumed, {});
    if (!engine.run_unless_triggered(sweep)) {
      reneighbor_now();
      for (const fuse::Sweep &each : again) run(each);
      return;
    }
  }
  engine_changed(sweep.pass.writes() | made |
                 (is_fluid && !fields.sinks.empty() ? USES_FIELDS : 0));
}

void FuseMirror::to_host(unsigned wanted)
{
  const unsigned missing = wanted & ~on_host;
  for (const Part &part : parts())
    if (missing & part.bit) engine.download(part.field, part.host);
  if (missing & USES_FIELDS) fuse_download_fields(fields, ~0U, atom->nlocal, engine);
  if (missing & USES_X) add_crossings();
  if (missing && std::exchange(latest_copy, lmp->update->ntimestep) != lmp->update->ntimestep)
    copying_steps++;
  on_host |= wanted;
}

void FuseMirror::add_crossings()
{
  const std::vector<fuse::int64> crossings = engine.take_crossings();
  for (std::size_t i = 0; i < crossings.size(); i++) {
    if (!crossings[i]) continue;
    const std::array<int, 3> counts = fuse::unpack_crossings(crossings[i]);
    imageint image = 0;
    for (int k = 0; k < 3; k++)
      image |= (((atom->image[i] >> (k * IMGBITS)) + counts[k]) & IMGMASK) << (k * IMGBITS);
    atom->image[i] = image;
  }
}

bool FuseMirror::reneighbor()
{
  const fuse::Frame frame = fuse_box_frame(lmp);
  if (lmp->comm->nprocs > 1 || domain->nonperiodic == 2 || !driver.lists().fits(frame))
    return false;
  const unsigned wrapped = USES_X | (frame.flow_group ? USES_V : 0);
  to_engine(wrapped);
  const bool listed = driver.lists().rearrange(frame, driver.step_precision());
  engine_changed(wrapped);
  if (!listed) return false;

  // On no atoms, LAMMPS only counts the rebuild and notes the box.
  {
    const FuseOverride nlocal(atom->nlocal, 0), nghost(atom->nghost, 0);
    lmp->neighbor->build(0);
  }
  driver.lists().adopt_neighboring();
  note_rebuild();
  return true;
}

void FuseMirror::note_rebuild()
{
  box_of_lists = current_box();
  ghosts_match_lists = ghosts_are_current = false;
}

FuseMirror::Box FuseMirror::current_box() const
{
  Box box{{}, {}, domain->xy, domain->xz, domain->yz};
  std::copy_n(domain->boxlo, 3, box.lo);
  std::copy_n(domain->boxhi, 3, box.hi);
  return box;
}

void FuseMirror::set_box(const Box &box)
{
  std::copy_n(box.lo, 3, domain->boxlo);
  std::copy_n(box.hi, 3, domain->boxhi);
  std::tie(domain->xy, domain->xz, domain->yz) = std::tie(box.xy, box.xz, box.yz);
  domain->set_global_box();
  domain->set_local_box();
}

void FuseMirror::restore_ghosts()
{
  if (ghosts_are_current) return;
  to_host(USES_X);
  // Stock code expects the ghosts and the bins of the latest rebuild, so that is replayed.
  if (!ghosts_match_lists) {
    Neighbor *neighbor = lmp->neighbor;
    const auto counters = std::tuple(neighbor->ago, neighbor->ncalls, neighbor->lastcall);
    const Box box = current_box();
    std::vector<double> other = driver.lists().positions_then();
    other.resize(3 * static_cast<std::size_t>(atom->nlocal));
    std::swap_ranges(other.begin(), other.end(), fuse_flat(atom->x));
    if (domain->box_change) {
      set_box(box_of_lists);
      lmp->comm->setup();
      if (neighbor->style) neighbor->setup_bins();
    }
    if (atom->map_style != Atom::MAP_NONE) atom->map_clear();
    atom->nghost = 0;
    atom->avec->clear_bonus();
    if (domain->triclinic) domain->x2lamda(atom->nlocal);
    lmp->comm->borders();
    if (domain->triclinic) domain->lamda2x(atom->nlocal + atom->nghost);
    if (lmp->modify->n_pre_neighbor) lmp->modify->pre_neighbor();
    neighbor->build(1);

    std::tie(neighbor->ago, neighbor->ncalls, neighbor->lastcall) = counters;
    std::copy(other.begin(), other.end(), fuse_flat(atom->x));
    if (domain->box_change) set_box(box);
    driver.lists().adopt_neighboring();
    ghosts_match_lists = true;
  }
  lmp->comm->forward_comm();
  ghosts_are_current = true;
}
