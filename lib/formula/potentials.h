// Every two-body formula. A pair style is a van der Waals part, a Coulomb part, or one of each.
// doc/fuse_design.rst gives the rules of the dialect.
//
// NAME(rsq, NAME_coeff) is a van der Waals part. NAME(rsq, weight, NAME_coeff) is a Coulomb part,
// for two unit charges whose bare interaction has the weight of their special bond. NAME_coeff
// holds only members of type real. The lists say how many, at its end, all pairs of types share.

#include "formula/pair_term.h"

#include "formula/coulomb.h"
#include "formula/curves.h"
#include "formula/lj_cut.h"

#include "formula/born.h"
#include "formula/buck.h"
#include "formula/eam.h"
#include "formula/lj_charmm.h"
#include "formula/lj_class2.h"
#include "formula/lj_expand.h"
#include "formula/morse.h"
#include "formula/soft.h"
#include "formula/table.h"
#include "formula/yukawa.h"
#include "formula/zbl.h"

// The CPU runs the first list on whole tiles. For the second, which cost more, it packs the pairs
// that are within the cutoff into full vectors. `table` and `eam` take curves too, and are packed.
#define FUSE_VDW_PARTS(X) X(lj_cut, 0) X(lj_charmm, 2) X(lj_charmmfsw, 4) X(lj_class2, 0)
#define FUSE_PACKED_VDW_PARTS(X) \
  X(born, 0) X(buck, 0) X(lj_expand, 0) X(morse, 0) X(soft, 0) X(yukawa, 1) X(zbl, 1)
#define FUSE_COULOMB_PARTS(X) \
  X(coul_cut, 0) X(coul_debye, 1) X(coul_charmm, 2) X(coul_long, 1) X(coul_dsf, 3)
