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
  // With one style alone, as if it were not part of another.
  static FuseFamily alone(const FuseStyle &style, LAMMPS *lmp);

  // A sentence if any of its styles runs as stock code. Style zero has nothing to run.
  std::string stock_code() const;
  bool has_fused_style() const;
  FuseStyles styles() const;

  void declare(FuseTermSets &sets) override;
  void list(int first, int last, std::vector<FuseHeldTerm> &held) const override;
  void add(const FuseHeldTerm &term, const int *indexes, const FuseAtoms &atoms,
           FuseTermSets &sets) override;
  // Adds the terms of LAMMPS's own list, which has the right images.
  void add_listed(FuseTermSets &sets);

  // The name that LAMMPS stores for a style, and whether that is part of a hybrid one.
  std::pair<std::string, bool> name_of(const FuseStyle &style) const;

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
  // LAMMPS's arrays, which move as they grow.
  struct Arrays {
    const char *kind;
    int atoms, ntypes;
    const int *counts;
    int **types;
    tagint **ids[4];    // the first is null for bonds
    int **listed, nlisted;
  };

  template <class Hybrid, class Base>
  FuseFamily(LAMMPS *lmp, Hybrid *hybrid, Base *style, const char *name);
  static std::optional<FuseFamily> by_index(std::size_t index, LAMMPS *lmp);
  Arrays arrays() const;
  const Member *member_for(int type) const;
  void add_term(int type, const int *indexes, const int *types, const double *charges,
                FuseTermSets &sets) const;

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
