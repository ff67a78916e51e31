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
#pragma GCC unroll 4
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

// Finds the atoms of terms, and gives those with an owned atom back to their source to add. It is
// inline because on several ranks every term passes through it at each rebuild.
class FuseTermSieve {
 public:
  // With positions, it also checks that no term is so long that its nearest images are in doubt.
  FuseTermSieve(const FuseAtoms &atoms, const double *x, FuseTermSets &sets);

  template <class Source> [[gnu::always_inline]] void take(Source &from, const FuseHeldTerm term)
  {
    int indexes[4] = {}, owned = 0, found = 0;
#pragma GCC unroll 4
    for (int a = 0; a < term.atoms; a++) {
      indexes[a] = atoms.find(term.ids[a]);
      found += indexes[a] >= 0;
      owned += static_cast<unsigned>(indexes[a]) < nlocal;
    }
    if (owned < term.atoms) spanning.emplace_back(term).source = source;
    if (!owned) return;
    if (found < term.atoms || (x && !is_compact(indexes, term.atoms))) whole = false;
    if (whole) from.add(term, indexes, atoms, sets);
  }

  int source = 0;                        // the number of the one that is being listed
  bool whole = true;                     // no term so far has lacked an atom, or was too long
  std::vector<FuseHeldTerm> spanning;    // the terms with an atom of another rank

 private:
  bool is_compact(const int *indexes, int count) const;

  const FuseAtoms &atoms;
  const double *const x;
  FuseTermSets &sets;
  const unsigned nlocal;
  const fuse::Frame box;
};

// The styles of one family, or a fix.
class FuseTermSource {
 public:
  virtual ~FuseTermSource() = default;
  // Makes its sets, the same ones on every rank.
  virtual void declare(FuseTermSets &sets) = 0;
  // Has the sieve take the terms that the owned atoms keep. Each is listed on one rank.
  virtual void list(FuseTermSieve &sieve) = 0;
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
