#ifndef LMP_FUSE_FAMILY_H
#define LMP_FUSE_FAMILY_H

#include "fuse_bonded.h"
#include "fuse_terms.h"

#include <string>

namespace LAMMPS_NS {

// The bonds, the angles, the dihedrals or the impropers, with their style or a hybrid one's parts.
class FuseFamily final : public FuseTermSource {
 public:
  // Those that have a style.
  static std::vector<std::shared_ptr<FuseFamily>> all(LAMMPS *lmp);
  static FuseFamily around(const FuseStyle &style, LAMMPS *lmp);

  // A sentence if any of its styles runs as stock code. Style zero has nothing to run.
  std::string stock_code() const;
  bool has_fused_style() const;
  FuseStyles styles() const;

  void declare(FuseTermSets &sets) override;
  void list(FuseTermSieve &sieve) override;
  void add(const FuseHeldTerm &term, const int *indexes, const FuseAtoms &atoms,
           FuseTermSets &sets) override;

  // The name that LAMMPS stores for a style, and whether that is part of a hybrid one.
  std::pair<std::string, bool> name_of(const FuseStyle &style) const;

  // LAMMPS's arrays, which move as they grow.
  struct Arrays {
    const char *kind;
    int atoms, ntypes;
    const int *counts;
    int **types;
    tagint **ids[4];    // the first is null for bonds
    int **&listed;
    int nlisted;
  };
  Arrays arrays() const;

 private:
  struct Member {
    FuseStyle style;
    std::string name;
    const FuseBonded *fused;
    const int *is_set;    // by type
    bool is_zero;
  };
  struct Place {
    int set, row;
  };

  template <class Hybrid, class Base>
  FuseFamily(LAMMPS *lmp, Hybrid *hybrid, Base *style, const char *name);
  static std::optional<FuseFamily> by_index(std::size_t index, LAMMPS *lmp);
  const Member *member_for(int type) const;
  template <int ATOMS> void list(const Arrays &data, FuseTermSieve &sieve);
  void add_ends(const int *indexes, int type, const FuseAtoms &atoms, FuseTermSets &sets) const;

  LAMMPS *lmp;
  FuseStyle top;
  std::string top_name;
  std::vector<Member> members;
  const int *member_of_type = nullptr;    // under a hybrid style

  // By type.
  std::vector<std::vector<Place>> places;
  std::vector<FuseEnds> ends;
  int ends_set = -1;
};

}    // namespace LAMMPS_NS

#endif
