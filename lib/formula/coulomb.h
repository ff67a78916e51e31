// Coulomb parts. `strength` is the energy of two unit charges at unit distance.

// E = strength / r
typedef struct {
  real strength;
} coul_cut_coeff;

FORMULA PairTerm coul_cut(real rsq, real weight, coul_cut_coeff c)
{
  const real inv = rsqrt(rsq);
  PairTerm term;
  term.energy = weight * c.strength * inv;
  term.fpair = term.energy * (inv * inv);
  return term;
}

// E = strength exp(-kappa r) / r
typedef struct {
  real strength;
  real kappa;
} coul_debye_coeff;

FORMULA PairTerm coul_debye(real rsq, real weight, coul_debye_coeff c)
{
  const real inv = rsqrt(rsq);
  PairTerm term;
  term.energy = weight * c.strength * inv * exp(-c.kappa * (rsq * inv));
  term.fpair = term.energy * (c.kappa + inv) * inv;
  return term;
}

// As in LAMMPS, CHARMM's switch multiplies both the energy and the force.
typedef struct {
  real strength;
  real innersq, per_width;
} coul_charmm_coeff;

FORMULA PairTerm coul_charmm(real rsq, real weight, coul_charmm_coeff c)
{
  const coul_cut_coeff whole = {c.strength};
  return coul_cut(rsq, weight * charmm_switch(rsq, c.innersq, c.per_width).energy, whole);
}

// factor [erf(z) - 2 z exp(-z^2) / sqrt(pi)] / z^3 for u = z^2. It is a minimax fit with a relative error of
// 4e-8 for z up to EWALD_FIT_RANGE, and needs neither a table nor an exponential.
FORMULA real smooth_force(real factor, real u)
{
  real above = (u + REAL(130.823458)) * u + REAL(403.416286);
  real below = (u + REAL(18.0775358)) * u + REAL(225.604241);
  above = ((above * u + REAL(25320.8419)) * u - REAL(15168.2053)) * u + REAL(992262.37);
  below = (below * u + REAL(1926.33963)) * u + REAL(11187.59);
  below = (below * u + REAL(40365.3477)) * u + REAL(69034.3038);
  return (factor * REAL(0.0523362071)) * (above / below);
}

// E = [weight - erf(g r)] / r, with erfc as in LAMMPS (Abramowitz and Stegun, 7.1.26). `slope` is
// 2 / sqrt(pi), of which LAMMPS's styles have different numbers of digits.
FORMULA PairTerm screened(real rsq, real weight, real g, real slope)
{
  const real inv = rsqrt(rsq), z = g * (rsq * inv), bell = exp(-(g * g) * rsq);
  const real t = REAL(1.0) / (REAL(1.0) + REAL(0.3275911) * z);
  real series = (REAL(1.061405429) * t - REAL(1.453152027)) * t + REAL(1.421413741);
  series = ((series * t - REAL(0.284496736)) * t + REAL(0.254829592)) * t;
  PairTerm term;
  term.energy = (series * bell - (REAL(1.0) - weight)) * inv;
  if (IN_FLOAT)
    term.fpair = (weight * inv) * (inv * inv) - smooth_force(g * g * g, (g * g) * rsq);
  else
    term.fpair = (term.energy + slope * g * bell) * (inv * inv);
  return term;
}

// The short-ranged part of an Ewald sum.
typedef struct {
  real strength;
  real g;
} coul_long_coeff;

FORMULA PairTerm coul_long(real rsq, real weight, coul_long_coeff c)
{
  PairTerm term = screened(rsq, weight, c.g, REAL(1.12837917));
  term.fpair = c.strength * term.fpair;
  term.energy = c.strength * term.energy;
  return term;
}

// Damped shifted force (Fennell and Gezelter, J. Chem. Phys. 124, 234104, 2006):
//   E = strength [erfc(alpha r) / r - energy_shift - force_shift r]
typedef struct {
  real strength;
  real alpha, energy_shift, force_shift;
} coul_dsf_coeff;

FORMULA PairTerm coul_dsf(real rsq, real weight, coul_dsf_coeff c)
{
  const real inv = rsqrt(rsq);
  PairTerm term = screened(rsq, weight, c.alpha, REAL(1.12837916709551257));
  term.fpair = c.strength * (term.fpair + c.force_shift * inv);
  term.energy = c.strength * (term.energy - c.energy_shift - c.force_shift * (rsq * inv));
  return term;
}
