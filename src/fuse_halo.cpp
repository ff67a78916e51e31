#include "fuse_halo.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "fuse_collectives.h"
#include "fuse_host_data.h"
#include "pair.h"

#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <numeric>

using namespace LAMMPS_NS;

namespace {

// Clear of the tags that LAMMPS uses. The image is added, since two ranks can meet in several.
constexpr int FIRST_TAG = 7000;

const double *cuts_on(const Comm *comm, int axis)
{
  return axis == 0 ? comm->xsplit : axis == 1 ? comm->ysplit : comm->zsplit;
}

// LAMMPS sums ghosts into their owners only for a style. This one has a value for each atom.
struct GhostSums final : Pair {
  explicit GhostSums(LAMMPS *lmp) : Pair(lmp) { comm_reverse = 1; }
  void compute(int, int) override {}
  void settings(int, char **) override {}
  void coeff(int, char **) override {}
  int pack_reverse_comm(int count, int first, double *buffer) override
  {
    std::copy_n(values.data() + first, count, buffer);
    return count;
  }
  void unpack_reverse_comm(int count, int *owners, double *buffer) override
  {
    for (int n = 0; n < count; n++) values[owners[n]] += buffer[n];
  }
  std::vector<double> values;
};

}    // namespace

void FuseHalo::find_routes(const fuse::Vec3 &layer)
{
  struct Slab {
    int place, shift;
  };
  std::vector<Slab> near[3];
  for (int k = 0; k < 3; k++) {
    const double *cut = cuts_on(comm, k);
    const int me = comm->myloc[k], turns = comm->procgrid[k] > 1 && domain->periodicity[k];
    for (int shift = -turns; shift <= turns; shift++)
      for (int place = 0; place < comm->procgrid[k]; place++)
        // Written so that both ranks round alike.
        if (std::max((cut[me] - cut[place + 1]) + shift, (cut[place] - cut[me + 1]) - shift) <=
            layer[k])
          near[k].push_back({place, shift});
  }

  routes.clear();
  for (const Slab &c : near[2])
    for (const Slab &b : near[1])
      for (const Slab &a : near[0]) {
        Route route{};
        route.rank = comm->grid2proc[a.place][b.place][c.place];
        route.image = fuse::image_code(a.shift, b.shift, c.shift);
        if (route.rank == comm->me && route.image == 0) continue;
        const Slab slabs[] = {a, b, c};
        for (int k = 0; k < 3; k++) {
          route.from[k] = cuts_on(comm, k)[slabs[k].place] - layer[k] - slabs[k].shift;
          route.to[k] = cuts_on(comm, k)[slabs[k].place + 1] + layer[k] - slabs[k].shift;
        }
        routes.push_back(route);
      }
}

// Returns whether all atoms are in the sub-domain, but for rounding.
bool FuseHalo::choose_atoms(const fuse::Vec3 &layer)
{
  fuse::Vec3 middle{}, outer{}, inner{};
  for (int k = 0; k < 3; k++) {
    const double *cut = cuts_on(comm, k) + comm->myloc[k], half = 0.5 * (cut[1] - cut[0]);
    middle[k] = cut[0] + half;
    outer[k] = half + 0.1 * (fuse::SEARCH_MARGIN - 1.0) * layer[k];
    inner[k] = comm->procgrid[k] > 1 ? half - layer[k] * fuse::SEARCH_MARGIN : outer[k];
  }
  // An interior atom is also inside, so most atoms take three comparisons.
  const fuse::Frame box = whole;
  const double *const x = fuse_flat(atom->x);
  std::vector<std::pair<int, fuse::Vec3>> border;
  bool inside = true;
  for (int i = 0, nlocal = atom->nlocal; i < nlocal; i++) {
    fuse::Vec3 s;
    fuse::to_fraction(&box, x + std::size_t{3} * i, s.data());
    const auto is_within = [&](const fuse::Vec3 &half) {
      return std::abs(s[0] - middle[0]) <= half[0] && std::abs(s[1] - middle[1]) <= half[1] &&
          std::abs(s[2] - middle[2]) <= half[2];
    };
    if (is_within(inner)) continue;
    inside &= is_within(outer);
    border.emplace_back(i, s);
  }

  sent.clear();
  for (Route &route : routes) {
    const std::size_t before = sent.size();
    for (const auto &[i, s] : border) {
      bool wanted = true;
      for (int k = 0; k < 3; k++) wanted &= s[k] >= route.from[k] && s[k] <= route.to[k];
      if (wanted) sent.push_back(i);
    }
    route.sends = static_cast<int>(sent.size() - before);
  }
  return inside;
}

bool FuseHalo::connect(double reach)
{
  if (comm->layout == Comm::LAYOUT_TILED) return false;
  whole = fuse_box_frame(lmp);
  fuse::Vec3 layer{};
  for (int k = 0; k < 3; k++) {
    layer[k] = reach * fuse::SEARCH_MARGIN / fuse::thickness(whole, k);
    const double *cut = cuts_on(comm, k) + comm->myloc[k];
    const double margin = std::max(layer[k] * fuse::SEARCH_MARGIN, 1e-12);
    from[k] = comm->procgrid[k] > 1 ? cut[0] - margin : 0.0;
    to[k] = comm->procgrid[k] > 1 ? cut[1] + margin : 1.0;
  }
  find_routes(layer);
  if (fuse_on_any_rank(!choose_atoms(layer), lmp)) return false;

  for (Route &route : routes) {
    MPI_Irecv(&route.receives, 1, MPI_INT, route.rank,
              FIRST_TAG + fuse::opposite_image(route.image), world, &requests.emplace_back());
    MPI_Isend(&route.sends, 1, MPI_INT, route.rank, FIRST_TAG + route.image, world,
              &requests.emplace_back());
  }
  finish();
  images.clear();
  for (const Route &route : routes)
    images.insert(images.end(), route.receives, fuse::opposite_image(route.image));
  return true;
}

fuse::Frame FuseHalo::follow_box()
{
  whole = fuse_box_frame(lmp);
  return fuse::part_of(whole, from, to);
}

std::vector<double> FuseHalo::positions()
{
  const std::size_t owned = atom->nlocal;
  std::vector<double> x;
  x.reserve(3 * (owned + images.size()));
  x.assign(fuse_flat(atom->x), fuse_flat(atom->x) + 3 * owned);
  extend(x, 3);
  double shifts[FUSE_IMAGES][3];
  fuse::image_shifts(whole, 1.0, shifts);
  for (std::size_t n = 0; n < images.size(); n++)
    for (int k = 0; k < 3; k++) x[3 * (owned + n) + k] += shifts[images[n]][k];
  return x;
}

int FuseHalo::message_count() const
{
  return static_cast<int>(
      std::count_if(routes.begin(), routes.end(), [](const Route &route) { return route.sends; }));
}

// Open MPI and MPICH both have this query, but only in some versions and builds.
bool FuseHalo::takes_device_memory() const
{
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query && query() == 1;
}

void FuseHalo::post(const void *outgoing, void *incoming, int bytes_per_atom, bool back)
{
  // Counting in atoms keeps the counts within an int.
  MPI_Datatype one_atom;
  MPI_Type_contiguous(bytes_per_atom, MPI_BYTE, &one_atom);
  MPI_Type_commit(&one_atom);
  auto *in = static_cast<char *>(incoming);
  for (const Route &route : routes) {
    const int count = back ? route.sends : route.receives;
    if (!count) continue;
    MPI_Irecv(in, count, one_atom, route.rank, FIRST_TAG + fuse::opposite_image(route.image), world,
              &requests.emplace_back());
    in += static_cast<std::size_t>(count) * bytes_per_atom;
  }
  const auto *out = static_cast<const char *>(outgoing);
  for (const Route &route : routes) {
    const int count = back ? route.receives : route.sends;
    if (!count) continue;
    MPI_Isend(out, count, one_atom, route.rank, FIRST_TAG + route.image, world,
              &requests.emplace_back());
    out += static_cast<std::size_t>(count) * bytes_per_atom;
  }
  MPI_Type_free(&one_atom);
}

void FuseHalo::send_back(const double *of_ghosts, double *for_sent, int width)
{
  post(of_ghosts, for_sent, width * static_cast<int>(sizeof(double)), true);
  finish();
}

void FuseHalo::finish()
{
  std::vector<MPI_Status> statuses(requests.size());
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
  requests.clear();
}

std::vector<char> FuseHalo::swap_bytes(const void *mine, std::size_t size)
{
  if (size > INT_MAX) throw std::runtime_error("over 2 GiB of bonded terms span two ranks");
  std::map<int, int> sizes;    // by rank
  for (const Route &route : routes)
    if (route.rank != comm->me) sizes[route.rank] = 0;

  const int own_size = static_cast<int>(size);
  for (auto &[rank, its_size] : sizes) {
    MPI_Irecv(&its_size, 1, MPI_INT, rank, FIRST_TAG, world, &requests.emplace_back());
    MPI_Isend(&own_size, 1, MPI_INT, rank, FIRST_TAG, world, &requests.emplace_back());
  }
  finish();
  std::size_t total = 0;
  for (const auto &[rank, its_size] : sizes) total += its_size;
  std::vector<char> theirs(total);
  char *next = theirs.data();
  for (const auto &[rank, its_size] : sizes) {
    MPI_Irecv(next, its_size, MPI_BYTE, rank, FIRST_TAG, world, &requests.emplace_back());
    MPI_Isend(mine, own_size, MPI_BYTE, rank, FIRST_TAG, world, &requests.emplace_back());
    next += its_size;
  }
  finish();
  return theirs;
}

void FuseStockRelay::connect()
{
  sent.resize(atom->nlocal);
  std::iota(sent.begin(), sent.end(), 0);
  images.assign(atom->nghost, 0);
}

fuse::Frame FuseStockRelay::box() const
{
  return fuse_box_frame(lmp);
}

void FuseStockRelay::start(const double *outgoing, double *incoming, int width)
{
  std::vector<double> values(outgoing, outgoing + sent.size() * width);
  values.resize((sent.size() + images.size()) * width);
  std::vector<double *> rows(sent.size() + images.size());
  for (std::size_t i = 0; i < rows.size(); i++) rows[i] = &values[i * width];
  comm->forward_comm_array(width, rows.data());
  std::copy_n(values.data() + sent.size() * width, images.size() * width, incoming);
}

void FuseStockRelay::send_back(const double *of_ghosts, double *for_sent, int width)
{
  GhostSums sums(lmp);
  for (int k = 0; k < width; k++) {
    sums.values.assign(sent.size(), 0.0);
    for (std::size_t n = 0; n < images.size(); n++) sums.values.push_back(of_ghosts[n * width + k]);
    comm->reverse_comm(&sums);
    for (std::size_t i = 0; i < sent.size(); i++) for_sent[i * width + k] = sums.values[i];
  }
}
