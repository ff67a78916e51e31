// Buckingham (Proc. R. Soc. Lond. A 168, 264, 1938):
//   E = repel exp(-decay r) - attract / r^6 - shift

typedef struct {
  real repel, decay, attract, shift;
} buck_coeff;

FORMULA PairTerm buck(real rsq, buck_coeff c)
{
  const real inv = rsqrt(rsq), inv2 = inv * inv;
  const real repel = c.repel * exp(-c.decay * (rsq * inv));
  const real attract = c.attract * inv2 * inv2 * inv2;
  PairTerm term;
  term.fpair = c.decay * repel * inv - REAL(6.0) * attract * inv2;
  term.energy = repel - attract - c.shift;
  return term;
}
