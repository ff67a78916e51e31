// Born, Mayer and Huggins (Fumi and Tosi, J. Phys. Chem. Solids 25, 31, 1964):
//   E = repel exp(decay (size - r)) - sixth / r^6 + eighth / r^8 - shift

typedef struct {
  real repel, decay, size, sixth, eighth, shift;
} born_coeff;

FORMULA PairTerm born(real rsq, born_coeff c)
{
  const real inv = rsqrt(rsq), inv2 = inv * inv, inv6 = inv2 * inv2 * inv2;
  const real repel = c.repel * exp(c.decay * (c.size - rsq * inv));
  const real sixth = c.sixth * inv6, eighth = c.eighth * inv6 * inv2;
  PairTerm term;
  term.fpair = c.decay * repel * inv + (REAL(8.0) * eighth - REAL(6.0) * sixth) * inv2;
  term.energy = repel - sixth + eighth - c.shift;
  return term;
}
