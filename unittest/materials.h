#ifndef FUSE_UNITTEST_MATERIALS_H
#define FUSE_UNITTEST_MATERIALS_H

#include "comparison.h"

// A hot, disordered crystal in metal units, with its types mixed at random. `lattice` is as for the
// command, and `region` is in lattice cells.
std::string crystal(const std::string &lattice, int types = 1,
                    const std::string &region = "block 0 5 0 5 0 5");

// The two commands for a style with one of LAMMPS's potential files.
std::string with_file(const std::string &style, const std::string &file,
                      const std::string &elements);
std::string potential_file(const std::string &name);

#endif
