// The 9-6 potential of COMPASS (Sun, J. Phys. Chem. B 102, 7338, 1998):
//   E = epsilon [2 (sigma/r)^9 - 3 (sigma/r)^6] - shift
// with repel = 18 epsilon sigma^9 and attract = 18 epsilon sigma^6, the factors of the force.

typedef struct {
  real repel, attract, shift;
} lj_class2_coeff;

FORMULA PairTerm lj_class2(real rsq, lj_class2_coeff c)
{
  const real inv = rsqrt(rsq), inv3 = inv * inv * inv, inv6 = inv3 * inv3;
  PairTerm term;
  term.fpair = (c.repel * inv3 - c.attract) * (inv6 * (inv * inv));
  term.energy = (REAL(1.0 / 9.0) * c.repel * inv3 - REAL(1.0 / 6.0) * c.attract) * inv6 - c.shift;
  return term;
}
