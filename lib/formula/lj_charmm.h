// Lennard-Jones that fades out between an inner radius and the cutoff. See lj_cut.h for `repel` and
// `attract`, and pair_term.h for the switch.

// The switch multiplies the energy (Brooks et al., J. Comput. Chem. 4, 187, 1983).
typedef struct {
  real repel, attract;
  real innersq, per_width;
} lj_charmm_coeff;

FORMULA PairTerm lj_charmm(real rsq, lj_charmm_coeff c)
{
  const lj_cut_coeff whole = {c.repel, c.attract, REAL(0.0)};
  const PairTerm fade = charmm_switch(rsq, c.innersq, c.per_width);
  PairTerm term = lj_cut(rsq, whole);
  term.fpair = term.fpair * fade.energy + term.energy * fade.fpair;
  term.energy = term.energy * fade.energy;
  return term;
}

// The switch multiplies the force, and the energy is that of Steinbach and Brooks (J. Comput. Chem.
// 15, 667, 1994). LAMMPS pairs these two, though one is not quite the other's derivative.
typedef struct {
  real repel, attract;
  real innersq, per_width, inner_inv3, cut_inv3;
} lj_charmmfsw_coeff;

// The energy that takes the place of u^2, where u is r^-3 or r^-6.
FORMULA real force_switched(real u, real inner, real cut)
{
  return choose(u < inner, (u - cut) * (u - cut) * (inner / (inner - cut)), u * u - inner * cut);
}

FORMULA PairTerm lj_charmmfsw(real rsq, lj_charmmfsw_coeff c)
{
  const lj_cut_coeff whole = {c.repel, c.attract, REAL(0.0)};
  const real inv = rsqrt(rsq), inv3 = inv * inv * inv;
  PairTerm term;
  term.fpair = lj_cut(rsq, whole).fpair * charmm_switch(rsq, c.innersq, c.per_width).energy;
  term.energy = REAL(1.0 / 12.0) * c.repel *
          force_switched(inv3 * inv3, c.inner_inv3 * c.inner_inv3, c.cut_inv3 * c.cut_inv3) -
      REAL(1.0 / 6.0) * c.attract * force_switched(inv3, c.inner_inv3, c.cut_inv3);
  return term;
}
