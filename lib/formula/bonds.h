// Terms of two atoms.

// E = k (r - r0)^2 between atoms a and b.
FORMULA void add_spring(GroupTerm *term, const Group *g, int a, int b, real k, real r0)
{
  real delta[3];
  subtract3(g->r[a], g->r[b], delta);
  const real r = sqrt(dot3(delta, delta)), stretch = r - r0;
  push(term, a, b, choose(r > REAL(0.0), REAL(-2.0) * k * stretch / r, REAL(0.0)), delta);
  term->energy = term->energy + k * stretch * stretch;
}

typedef struct {
  real k, r0;
} bond_harmonic_coeff;

FORMULA GroupTerm bond_harmonic(const Group *g, bond_harmonic_coeff c)
{
  GroupTerm term = no_term();
  add_spring(&term, g, 0, 1, c.k, c.r0);
  return term;
}

// Kremer and Grest (J. Chem. Phys. 92, 5057, 1990):
//   E = -k r0^2 ln(1 - r^2 / r0^2) / 2, plus the repulsive branch of Lennard-Jones
// As in LAMMPS, the logarithm's argument stops at 0.1. The trouble is then r^2, with a
// minus from twice r0 on.
typedef struct {
  real k, r0sq, epsilon, sigmasq;
} bond_fene_coeff;

FORMULA GroupTerm bond_fene(const Group *g, bond_fene_coeff c)
{
  const real rsq = dot3(g->r[0], g->r[0]), slack = REAL(1.0) - rsq / c.r0sq;
  const real limited = fmax(slack, REAL(0.1)), inv2 = REAL(1.0) / rsq;
  const real near = c.sigmasq * inv2, near3 = near * near * near;
  const real touch = REAL(1.25992104989487316) * c.sigmasq;
  const real core = REAL(48.0) * c.epsilon * near3 * (near3 - REAL(0.5)) * inv2;
  GroupTerm term = no_term();
  push(&term, 0, 1, choose(rsq < touch, core, REAL(0.0)) - c.k / limited, g->r[0]);
  term.energy = REAL(-0.5) * c.k * c.r0sq * log(limited) +
      choose(rsq < touch, c.epsilon * (REAL(4.0) * near3 * (near3 - REAL(1.0)) + REAL(1.0)),
             REAL(0.0));
  term.trouble = choose(slack < REAL(0.1), choose(slack <= REAL(-3.0), -rsq, rsq), REAL(0.0));
  return term;
}

// The ends of a CHARMM dihedral, as a pair with no cutoff. The Coulomb energy has a factor
// (1 - r fade)^2, for the pair style that shifts its force.
typedef struct {
  lj_cut_coeff vdw;
  coul_cut_coeff coulomb;
  real fade;
} pair_14_coeff;

FORMULA GroupTerm pair_14(const Group *g, pair_14_coeff c)
{
  const real rsq = dot3(g->r[0], g->r[0]);
  const PairTerm vdw = lj_cut(rsq, c.vdw), coulomb = coul_cut(rsq, REAL(1.0), c.coulomb);
  GroupTerm term = no_term();
  const real gone = c.fade * sqrt(rsq);
  push(&term, 0, 1, vdw.fpair + coulomb.fpair * (REAL(1.0) - gone * gone), g->r[0]);
  term.energy = vdw.energy;
  term.coulomb = coulomb.energy * (REAL(1.0) - gone) * (REAL(1.0) - gone);
  return term;
}
