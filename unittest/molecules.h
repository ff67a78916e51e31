#ifndef FUSE_UNITTEST_MOLECULES_H
#define FUSE_UNITTEST_MOLECULES_H

// Systems with charges and topology. Each ends before its fixes. Those with a long-range solver
// turn stock's Coulomb tables off.

#include "comparison.h"

// The chains of comparison.h, with a net charge of 0. One atom in `every` is charged.
std::string charged_chains(const std::string &special_bonds = "lj 0 0.3 0.6 coul 0.1 0 0.8",
                           const std::string &region = "block 0 6 0 6 0 6", int every = 1,
                           const std::string &before = "");
// lj/cut/coul/long and a kspace style for those.
std::string ewald_forces(const std::string &kspace = "pppm 1e-4", double coulomb_cutoff = 3.0);

// Branched chains on a lattice, with two types of each kind of term, lj/cut, and no bonded style.
// `tilts` is xy xz yz, or empty.
std::string polymers(const std::string &before = "", const std::string &tilts = "");

enum class Water { SPCE, TIP4P };
// `side` cubed flexible molecules, turned at random, in real units and with PPPM.
std::string water(Water model, int side = 6, const std::string &before = "",
                  const std::string &tilts = "");
inline const std::string RIGID_WATER = "fix rigid all shake 1e-14 200 0 b 1 a 1\n";

// LAMMPS's solvated peptide, with CHARMM's force field.
std::string peptide();

#endif
