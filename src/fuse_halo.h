#ifndef LMP_FUSE_HALO_H
#define LMP_FUSE_HALO_H

#include "halo.h"
#include "pointers.h"

#include <algorithm>
#include <vector>

namespace LAMMPS_NS {

// Ghosts on LAMMPS's brick decomposition. Each comes straight from its owner, so that all messages
// of a step are under way at once. An axis that is not split has no ghosts: the engine wraps it.
class FuseHalo final : public fuse::Halo, protected Pointers {
 public:
  explicit FuseHalo(LAMMPS *lmp) : Pointers(lmp) {}

  // Chooses the ghosts. Returns false, on all ranks, if the decomposition is not a grid or an atom
  // is outside its sub-domain.
  bool connect(double reach);
  // Notes the current box, since a sweep may run only after a fix has changed it again. Returns
  // this rank's part, with the layer of ghosts.
  fuse::Frame follow_box();

  // Appends the ghosts' values to those of the owned atoms, `width` for each atom.
  template <class T> void extend(std::vector<T> &values, std::size_t width = 1)
  {
    const std::size_t owned = values.size();
    std::vector<T> outgoing(sent.size() * width);
    for (std::size_t n = 0; n < sent.size(); n++)
      std::copy_n(&values[sent[n] * width], width, &outgoing[n * width]);
    values.resize(owned + images.size() * width);
    post(outgoing.data(), values.data() + owned, static_cast<int>(width * sizeof(T)));
    finish();
  }
  // Gives the values to every other rank that there is a route to, once, and returns all of theirs.
  template <class T> std::vector<T> swap_with_neighbors(const std::vector<T> &values)
  {
    const std::vector<char> bytes = swap_bytes(values.data(), values.size() * sizeof(T));
    std::vector<T> theirs(bytes.size() / sizeof(T));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char *>(theirs.data()));
    return theirs;
  }
  // Positions of the owned atoms, then the ghosts.
  std::vector<double> positions();

  int message_count() const;

  fuse::Frame box() const override { return whole; }
  bool takes_device_memory() const override;
  void start(const double *outgoing, double *incoming, int width) override
  {
    post(outgoing, incoming, width * static_cast<int>(sizeof(double)));
  }
  void finish() override;
  void send_back(const double *of_ghosts, double *for_sent, int width) override;

 private:
  // A rank, and the image of our atoms that it sees. We see the opposite image of its atoms.
  struct Route {
    int rank, image;
    fuse::Vec3 from, to;    // the fractions of our atoms that it wants
    int sends, receives;
  };

  std::vector<char> swap_bytes(const void *mine, std::size_t size);
  void find_routes(const fuse::Vec3 &layer);
  bool choose_atoms(const fuse::Vec3 &layer);
  void post(const void *outgoing, void *incoming, int bytes_per_atom, bool back = false);

  std::vector<Route> routes;
  fuse::Frame whole{};
  fuse::Vec3 from{}, to{};
  std::vector<MPI_Request> requests;
};

// Brings values to LAMMPS's own ghosts, for an engine that was given those.
class FuseStockRelay final : public fuse::Halo, protected Pointers {
 public:
  explicit FuseStockRelay(LAMMPS *lmp) : Pointers(lmp) {}
  void connect();

  fuse::Frame box() const override;
  bool takes_device_memory() const override { return false; }
  void start(const double *outgoing, double *incoming, int width) override;
  void finish() override {}
  void send_back(const double *of_ghosts, double *for_sent, int width) override;
};

}    // namespace LAMMPS_NS

#endif
