// Morse (Phys. Rev. 34, 57, 1929):
//   E = depth [exp(-2 decay (r - rest)) - 2 exp(-decay (r - rest))] - shift

typedef struct {
  real depth, decay, rest, shift;
} morse_coeff;

FORMULA PairTerm morse(real rsq, morse_coeff c)
{
  const real inv = rsqrt(rsq), falls = exp(c.decay * (c.rest - rsq * inv));
  PairTerm term;
  term.fpair = REAL(2.0) * c.depth * c.decay * falls * (falls - REAL(1.0)) * inv;
  term.energy = c.depth * falls * (falls - REAL(2.0)) - c.shift;
  return term;
}
