#ifndef FUSE_TERMS_H
#define FUSE_TERMS_H

// Forces among fixed groups of atoms: bonds, angles, torsions, constraints and the sites of water.

#include "space.h"

#include <vector>

namespace fuse {

// Every kind of term: its formula in lib/formula, its atoms, its coefficients, and whether it reads
// what the atoms share.
// clang-format off
#define FUSE_TERMS(X)              \
  X(bond_harmonic,    2, 2, false) \
  X(bond_fene,        2, 4, false) \
  X(pair_14,          2, 5, false) \
  X(angle_harmonic,   3, 2, false) \
  X(angle_charmm,     3, 4, false) \
  X(angle_cosine,     3, 1, false) \
  X(torsion_wave,     4, 4, false) \
  X(torsion_powers,   4, 7, false) \
  X(torsion_harmonic, 4, 2, false) \
  X(shake_2,          2, 2, true)  \
  X(shake_3,          3, 6, true)  \
  X(shake_4,          4, 6, true)  \
  X(shake_triangle,   3, 6, true)  \
  X(settle,           3, 4, true)  \
  X(site_offset,      3, 1, false) \
  X(site_force,       3, 1, true)
// clang-format on

enum class TermKind : unsigned char {
#define FUSE_TERM_KIND(name, ...) name,
  FUSE_TERMS(FUSE_TERM_KIND)
#undef FUSE_TERM_KIND
};

struct TermInfo {
  const char *name;
  int atoms, coefficients;
  bool reads_shared;
};

#define FUSE_TERM_INFO(name, ...) TermInfo{#name, __VA_ARGS__},
inline constexpr TermInfo TERM_TABLE[] = {FUSE_TERMS(FUSE_TERM_INFO)};
#undef FUSE_TERM_INFO

constexpr const TermInfo &term_info(TermKind kind)
{
  return TERM_TABLE[static_cast<int>(kind)];
}

// The terms of one kind that have an owned atom. Only owned atoms take forces, each with an equal
// share of the energy and the virial, so a term that spans ranks is listed on each of them.
struct TermSet {
  TermKind kind;
  // For each term, its atoms by host index, in any image, and then its row of coefficients.
  std::vector<int> records;
  std::vector<double> coefficients;

  const TermInfo &info() const { return term_info(kind); }
  int width() const { return info().atoms + 1; }
  int count() const { return static_cast<int>(records.size() / width()); }
};

#include "space/trouble.h"

}    // namespace fuse

#endif
