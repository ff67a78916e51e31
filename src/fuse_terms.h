#ifndef LMP_FUSE_TERMS_H
#define LMP_FUSE_TERMS_H

// From LAMMPS's topology, which names atoms by ID and keeps each term with one of them, to the sets
// of terms that an engine takes.

#include "fuse_tallies.h"
#include "lmptype.h"
#include "terms.h"

#include <memory>
#include <memory_resource>
#include <unordered_map>

namespace LAMMPS_NS {

class FuseHalo;
class LAMMPS;

// The atoms of an engine: the owned ones, and either the halo's ghosts, LAMMPS's or none.
struct FuseAtoms {
  const LAMMPS *lmp;
  FuseHalo *halo;
  int count;
  const int *types;
  const double *charges;    // may be null
  std::vector<tagint> ids{};
  const int *by_id = nullptr;    // LAMMPS's map, if that is an array
  tagint highest_id = 0;
  int mapped = 0;    // the atoms for which that map holds
  std::pmr::monotonic_buffer_resource nodes{};
  std::pmr::unordered_map<tagint, int> halo_ghosts{&nodes};

  // Collective. The others need it.
  void learn_ids();
  // An image of an atom, the owned one if there is one, or -1.
  int find(tagint id) const
  {
    const int known = id > 0 && id <= highest_id && by_id ? by_id[id] : -1;
    return known >= 0 && known < mapped ? known : search(id);
  }
  int search(tagint id) const;
};

class FuseTermSets {
 public:
  // The set of this kind whose results go to these styles.
  int set_for(fuse::TermKind kind, const FuseStyles &styles);
  int add_row(int set, const double *coefficients);
  void add(int set, const int *atoms, int count, int row)
  {
    std::vector<int> &records = sets[set].records;
    for (int a = 0; a < count; a++) records.push_back(atoms[a]);
    records.push_back(row);
  }
  // Gives LAMMPS's own warnings and errors.
  void report(std::vector<fuse::Trouble> troubles, const tagint *ids, int nlocal,
              LAMMPS *lmp) const;

  std::vector<fuse::TermSet> sets;
  std::vector<FuseStyles> recipients;    // by set
};

// A term as the rank that keeps it knows it.
struct FuseHeldTerm {
  tagint ids[4];
  int atoms, source, types[3];
};

// The styles of one family, or a fix.
class FuseTermSource {
 public:
  virtual ~FuseTermSource() = default;
  // Makes its sets, the same ones on every rank.
  virtual void declare(FuseTermSets &sets) = 0;
  // Appends the terms that the owned atoms [first, last) keep. Each is listed on one rank.
  virtual void list(int first, int last, std::vector<FuseHeldTerm> &held) const = 0;
  virtual void add(const FuseHeldTerm &term, const int *indexes, const FuseAtoms &atoms,
                   FuseTermSets &sets) = 0;
};

// All terms of a run in an engine.
class FuseTopology {
 public:
  std::vector<std::shared_ptr<FuseTermSource>> sources;

  // Collective. Returns false if a rank lacks an atom of one of its terms. With positions, it also
  // does if a term is so long that the nearest images of its atoms are in doubt.
  bool add_terms(const FuseAtoms &atoms, const double *x, FuseTermSets &sets) const;
};

// A water model whose oxygen has its charge on a site. The hydrogens have the next two IDs.
struct FuseWater {
  int oxygen, hydrogen;    // types
  double distance;         // of the site
  double share;            // of the two hydrogens in it
};

// Adds a set of each kind for sites, offsets first.
void fuse_add_sites(const FuseWater &water, const FuseAtoms &atoms, FuseTermSets &sets);

}    // namespace LAMMPS_NS

#endif
