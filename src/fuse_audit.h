#ifndef LMP_FUSE_AUDIT_H
#define LMP_FUSE_AUDIT_H

// What FUSE knows about stock code. Styles are recognised by their exact class, since a subclass
// can have other physics, and whatever is not known here is taken to touch everything.

#include <set>
#include <string>
#include <typeinfo>
#include <vector>

namespace LAMMPS_NS {

class Fix;
class FuseSession;
class LAMMPS;

class FuseWords {
 public:
  explicit FuseWords(const char *spaced);
  bool has(const std::string &word) const { return words.count(word) != 0; }

 private:
  std::set<std::string> words;
};

// A LAMMPS class's name, such as "FixNVE"; for FusedFix<Stock>, that of Stock. Names, unlike
// classes, tie the plug-in to no optional package.
std::string fuse_class_name(const std::type_info &type);
template <class Style> std::string fuse_class_name(const Style &style)
{
  return fuse_class_name(typeid(style));
}

// Why our pair styles must leave this script to their stock parents, or nothing.
std::string fuse_pair_obstacle(LAMMPS *lmp);

// Whether there are fused bonded styles, and no pair style but perhaps zero.
bool fuse_runs_without_pairs(LAMMPS *lmp);

// One sentence for each force style that runs as stock code.
std::vector<std::string> fuse_stock_forces(LAMMPS *lmp);

// One sentence for each thing, apart from fixes, that keeps the next run in host mode.
std::vector<std::string> fuse_residency_obstacles(LAMMPS *lmp);

// How many of its perpetual lists LAMMPS has to keep: all or, if they only served the set-up, none.
int fuse_lists_in_use(const FuseSession &session, const LAMMPS *lmp);

// Whether FUSE has stages for a fix's class; its keywords may still rule them out.
bool fuse_has_stages(const Fix *fix);
// Whether a fix only holds values, in the host's order, and never acts.
bool fuse_is_passive(const Fix *fix);
// Whether a fix does nothing but add or delete atoms, at rebuilds that it asks for.
bool fuse_changes_population(const Fix *fix);
// It does nothing but move the bounds of a grid of sub-domains, at a rebuild.
bool fuse_only_balances(const Fix *fix, const LAMMPS *lmp);
// Whether a fix is one of those, or changes nothing of the atoms but the owned ones' positions,
// velocities and forces, and uses no ghosts and no lists.
bool fuse_can_be_synced(const Fix *fix, LAMMPS *lmp);

// With `strict yes`, stops if the session lists an obstacle.
void fuse_enforce_strict(const FuseSession &session, LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
