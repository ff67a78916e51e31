// A bump that lets atoms overlap:
//   E = height [1 + cos(pi r / cutoff)]

typedef struct {
  real height, per_cutoff;
} soft_coeff;

FORMULA PairTerm soft(real rsq, soft_coeff c)
{
  const real inv = rsqrt(choose(rsq > REAL(0.0), rsq, REAL(1.0))), turn = rsq * inv * c.per_cutoff;
  PairTerm term;
  term.fpair = REAL(FUSE_PI) * c.height * c.per_cutoff * sinpi(turn) * inv;
  term.energy = c.height * (REAL(1.0) + cospi(turn));
  return term;
}
