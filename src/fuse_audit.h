#ifndef LMP_FUSE_AUDIT_H
#define LMP_FUSE_AUDIT_H

// What FUSE knows about stock code. Styles are recognised by their exact class, since a subclass
// can have other physics, and whatever is not known here is taken to touch everything.

#include <string>
#include <vector>

namespace LAMMPS_NS {

class Fix;
class FuseSession;
class LAMMPS;

// Why our pair styles must leave this script to their stock parents, or nothing.
std::string fuse_pair_obstacle(LAMMPS *lmp);

// One sentence for each force style that runs as stock code.
std::vector<std::string> fuse_stock_forces(LAMMPS *lmp);

// One sentence for each thing that keeps the next run in host mode.
std::vector<std::string> fuse_residency_obstacles(LAMMPS *lmp);

bool fuse_is_nve(const Fix *fix);

// Whether a thermo line can be made from velocities, energy and virial alone.
bool fuse_thermo_is_plain(LAMMPS *lmp);

// With `strict yes`, stops if the session lists an obstacle.
void fuse_enforce_strict(const FuseSession &session, LAMMPS *lmp);

}    // namespace LAMMPS_NS

#endif
