// Lennard-Jones (Proc. R. Soc. Lond. A 106, 463, 1924):
//   E = 4 epsilon [(sigma/r)^12 - (sigma/r)^6] - shift
// with repel = 48 epsilon sigma^12 and attract = 24 epsilon sigma^6, the factors of the force,
// so that a step that needs no energy reads two coefficients.
typedef struct {
  real repel, attract, shift;
} lj_cut_coeff;

// `inv2` is 1 / r^2.
FORMULA PairTerm lj_cut_by_inverse(real inv2, lj_cut_coeff c)
{
  const real inv6 = inv2 * inv2 * inv2;
  PairTerm term;
  term.fpair = (c.repel * inv6 - c.attract) * (inv6 * inv2);
  term.energy = (REAL(0.5) * c.repel * inv6 - c.attract) * inv6 * REAL(1.0 / 6.0) - c.shift;
  return term;
}

FORMULA PairTerm lj_cut(real rsq, lj_cut_coeff c)
{
  return lj_cut_by_inverse(REAL(1.0) / rsq, c);
}
