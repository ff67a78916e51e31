#ifndef LMP_FUSE_LISTS_H
#define LMP_FUSE_LISTS_H

#include "fuse_halo.h"
#include "fuse_terms.h"
#include "split.h"

#include <optional>

namespace LAMMPS_NS {

// Keeps an engine's atoms, ghosts, lists and terms in step with LAMMPS's. Calls are collective.
class FuseLists : protected Pointers {
 public:
  FuseLists(LAMMPS *lmp, fuse::Engine &engine) :
      Pointers(lmp), engine(engine), halo(lmp), stock_relay(lmp)
  {
  }

  void set_potential(const fuse::Potential &potential, const fuse::SplitRule &rule,
                     const FuseWater *water);
  // The engine has these terms too, for as long as they exist.
  void set_topology(const std::shared_ptr<FuseTopology> &next) { topology = next; }

  // Gives the engine the host's positions, types and charges, with new lists if LAMMPS has reneighbored.
  void follow_host(fuse::Precision wanted);
  // Gives a self-contained engine the current box.
  void follow_box();
  // Makes the lists of the latest rebuild again, and leaves the engine with its positions.
  void relist(fuse::Precision wanted);
  // Those positions, with the engine's ghosts.
  std::vector<double> positions_then();
  // Reads the topology and its coefficients again, for the ghosts that there are.
  void reload_terms();
  // Whether the engine of a single rank could rebuild in this box, and the rebuild itself.
  bool fits(const fuse::Frame &box) const { return fuse::images_suffice(box, reach); }
  bool rearrange(const fuse::Frame &box, fuse::Precision precision);

  // Declares that the engine's lists stand for LAMMPS's latest reneighboring.
  void adopt_neighboring();
  void forget() { listed = has_warned_of_density = false; }
  bool exist() const { return listed; }
  // Why the engine could not move the atoms itself, or nothing.
  std::string obstacle() const;
  bool suits_mixed() const { return floats_suffice; }
  // Leaves out those from step `again` on, which is to be run once more.
  void report_troubles(bigint again = MAXBIGINT);

  const fuse::Split &split() const { return parts; }
  const FuseTermSets &terms() const { return term_sets; }
  // Whether any rank had terms of a set at reload_terms().
  bool has_terms(std::size_t set) const { return present[set]; }
  std::string describe_halo() const;

 private:
  bool are_current() const;
  bool has_halo() const;
  bool needs_stock_relay() const { return !self_contained && (water || many_body); }
  void copy_labels();
  bool find_terms(const double *x);
  bool connect(const fuse::Frame &box);
  void arrange(fuse::Precision wanted);
  void load(const double *x, fuse::Precision wanted);
  void follow_changes(fuse::Precision wanted);

  fuse::Engine &engine;
  FuseHalo halo;
  FuseStockRelay stock_relay;
  fuse::Split parts;
  std::optional<FuseWater> water;
  std::weak_ptr<FuseTopology> topology;
  double reach = 0.0, layer = 0.0;    // of the lists, and of the ghosts that terms have needed
  bool has_warned_of_density = false, many_body = false;
  bool charged = false, potential_is_new = false;

  // Of the engine's atoms, ghosts included.
  std::vector<int> types;
  std::vector<double> charges;    // in fuse_charge_unit()
  std::vector<tagint> ids;        // if there are terms
  FuseTermSets term_sets;
  std::vector<int> present;
  fuse::Frame frame{};    // of the latest rebuild

  bool listed = false, self_contained = false, has_all_terms = true, floats_suffice = true;
  bigint listed_call = 0, listed_step = 0;
  int listed_nlocal = 0, listed_nghost = 0;
};

}    // namespace LAMMPS_NS

#endif
