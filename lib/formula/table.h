// Force and energy as two curves in r^2.

typedef struct {
  real innersq, per_step, last;
  real force, energy;    // their first knots
} table_coeff;

CURVE_FORMULA PairTerm table(real rsq, table_coeff c, Curves curves)
{
  const Place place = place_on_curve((rsq - c.innersq) * c.per_step, c.last);
  PairTerm term;
  term.fpair = on_curve(curves, c.force, place).value;
  term.energy = on_curve(curves, c.energy, place).value;
  return term;
}
