// Every two-body formula. NAME(rsq, NAME_coeff) returns a PairTerm, and NAME_coeff holds only
// members of type real. doc/fuse_design.rst gives the rules of the dialect.
#include "formula/pair_term.h"

#include "formula/lj_cut.h"

#define FUSE_POTENTIALS(X) X(lj_cut)
