#ifndef LMP_FUSE_STORED_NAME_H
#define LMP_FUSE_STORED_NAME_H

// LAMMPS strips a suffix from a stored name only while the suffix is on, and in data files never.
// The name is the last thing written before the style is called, so these can write over it. What
// follows then covers the five bytes left behind.

#include <cstdio>
#include <string>

namespace LAMMPS_NS {

class LAMMPS;

// `written` is the name as LAMMPS has just stored it.
void fuse_store_stock_name_in_restart(const std::string &written, FILE *file);
// Only for a style that is not part of a hybrid one.
void fuse_store_stock_name_in_data(const LAMMPS *lmp, FILE *file);

}    // namespace LAMMPS_NS

#endif
