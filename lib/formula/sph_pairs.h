// The pairs of LAMMPS's SPH package; see Monaghan, Annu. Rev. Astron. Astrophys. 30, 543 (1992).
// The sums of a flow are the rates of energy and of density.

// The sum of m W, with W = height (1 - r^2 / h^2)^4.
typedef struct {
  real per_hsq, height;
} quadric_coeff;

FORMULA void quadric(Meeting m, const real *i, const real *j, quadric_coeff c, FluidTerm *term)
{
  const real left = REAL(1.0) - m.rsq * c.per_hsq, square = left * left;
  const real w = c.height * square * square;
  term->at_i[0] = j[0] * w;
  term->at_j[0] = i[0] * w;
}

// Lucy's kernel: (dW/dr) / r = slope (h - r)^2.
FORMULA real lucy_slope(real rsq, real h, real slope)
{
  const real left = h - sqrt(rsq);
  return slope * left * left;
}

// Pressure and continuity, with `extra` added to the sum of P / density^2.
FORMULA void flow(const real *i, const real *j, real slope, real closing, real extra,
                  FluidTerm *term)
{
  term->fpair = -(i[SPH_MASS] * j[SPH_MASS]) * slope * (i[SPH_PUSH] + j[SPH_PUSH] + extra);
  term->at_i[0] = term->at_j[0] = REAL(-0.5) * closing * term->fpair;
  term->at_i[1] = j[SPH_MASS] * (closing * slope);
  term->at_j[1] = i[SPH_MASS] * (closing * slope);
}

// With an artificial viscosity between particles that approach. `viscosity` is alpha h, and
// `softening` is h^2 / 100.
typedef struct {
  real h, slope, viscosity, softening;
} monaghan_coeff;

FORMULA void monaghan(Meeting m, const real *i, const real *j, monaghan_coeff c, FluidTerm *term)
{
  const real closing = dot3(m.delta, m.dv);
  const real viscous = c.viscosity * (i[SPH_SOUND] + j[SPH_SOUND]) * fmin(closing, REAL(0.0)) /
      ((m.rsq + c.softening) * (i[SPH_DENSITY] + j[SPH_DENSITY]));
  flow(i, j, lucy_slope(m.rsq, c.h, c.slope), closing, -viscous, term);
}

// With the laminar viscosity of Morris, Fox and Zhu, J. Comput. Phys. 136, 214 (1997).
// `viscosity` is twice the dynamic one.
typedef struct {
  real h, slope, viscosity;
} morris_coeff;

FORMULA void morris(Meeting m, const real *i, const real *j, morris_coeff c, FluidTerm *term)
{
  const real slope = lucy_slope(m.rsq, c.h, c.slope);
  flow(i, j, slope, dot3(m.delta, m.dv), REAL(0.0), term);
  const real drag =
      c.viscosity * (i[SPH_MASS] * j[SPH_MASS]) * slope / (i[SPH_DENSITY] * j[SPH_DENSITY]);
  UNROLLED (k, 3) term->side[k] = drag * m.dv[k];
  term->at_i[0] = term->at_j[0] = term->at_i[0] - REAL(0.5) * drag * dot3(m.dv, m.dv);
}

// The sum is the rate of energy. `diffusion` is twice the coefficient.
typedef struct {
  real h, slope, diffusion;
} conduction_coeff;

FORMULA void conduction(Meeting m, const real *i, const real *j, conduction_coeff c,
                        FluidTerm *term)
{
  const real mass = i[HEAT_MASS] * j[HEAT_MASS] / (i[HEAT_MASS] + j[HEAT_MASS]);
  term->at_i[0] = c.diffusion * mass * (i[HEAT_PER_DENSITY] + j[HEAT_PER_DENSITY]) *
      (i[HEAT_ENERGY] - j[HEAT_ENERGY]) * lucy_slope(m.rsq, c.h, c.slope);
  term->at_j[0] = -term->at_i[0];
}
