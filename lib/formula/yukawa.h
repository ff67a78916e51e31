// A screened charge of each type:
//   E = strength exp(-decay r) / r - shift

typedef struct {
  real strength, shift;
  real decay;
} yukawa_coeff;

FORMULA PairTerm yukawa(real rsq, yukawa_coeff c)
{
  const coul_debye_coeff screened = {c.strength, c.decay};
  PairTerm term = coul_debye(rsq, REAL(1.0), screened);
  term.energy = term.energy - c.shift;
  return term;
}
