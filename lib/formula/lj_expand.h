// Lennard-Jones at the distance r - core. See lj_cut.h for the other coefficients.

typedef struct {
  real repel, attract, shift, core;
} lj_expand_coeff;

FORMULA PairTerm lj_expand(real rsq, lj_expand_coeff c)
{
  const lj_cut_coeff plain = {c.repel, c.attract, c.shift};
  const real inv = rsqrt(rsq), gap = rsq * inv - c.core;
  PairTerm term = lj_cut(gap * gap, plain);
  term.fpair = term.fpair * gap * inv;
  return term;
}
