// Dissipative particle dynamics (Groot and Warren, J. Chem. Phys. 107, 4423, 1997), with
// w = 1 - r / cutoff:
//   F = repel w - drag w^2 (dv . delta) / r + sqrt(drag) w noise,    E = repel cutoff w^2 / 2
// Particles can pass through each other, and within `least_sq` they have no direction.

typedef struct {
  real per_cutoff, repel, drag, root_drag, least_sq;
} dpd_coeff;

FORMULA void dpd(Meeting m, const real *i, const real *j, dpd_coeff c, FluidTerm *term)
{
  (void) i, (void) j;
  const real inv = rsqrt(m.rsq), w = REAL(1.0) - m.rsq * inv * c.per_cutoff;
  const real steady = c.repel - c.drag * (w * inv) * dot3(m.delta, m.dv);
  const real fpair = (m.weight * steady + c.root_drag * m.noise) * (w * inv);
  const real energy = REAL(0.5) * m.weight * c.repel * w * w / c.per_cutoff;
  term->fpair = choose(m.rsq <= c.least_sq, REAL(0.0), fpair);
  term->energy = choose(m.rsq <= c.least_sq, REAL(0.0), energy);
}

// Box and Muller's Gaussian number, from the two that pair_noise() gives.
FORMULA real gaussian(real first, real second)
{
  const real within = (first + REAL(0.5)) * REAL(1.0 / 2147483648.0);
  return sqrt(fmax(REAL(-2.0) * log(within), REAL(0.0))) * cospi(second * REAL(1.0 / 2147483648.0));
}
