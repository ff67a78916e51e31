// Terms of three atoms, with the angle theta at the second.

FORMULA real clamp_cosine(real cosine)
{
  return choose(cosine > REAL(1.0), REAL(1.0), choose(cosine < REAL(-1.0), REAL(-1.0), cosine));
}

// As in LAMMPS, the sine that divides the slope stops at 0.001.
FORMULA Sloped harmonic_in_angle(real cosine, real k, real rest)
{
  const real off = acos(cosine) - rest;
  const real sine = sqrt(fmax(REAL(1.0) - cosine * cosine, REAL(1e-6)));
  const Sloped energy = {k * off * off, REAL(-2.0) * k * off / sine};
  return energy;
}

typedef struct {
  real cosine, inv2[2], inv_both;    // the last two are one over products of the arms' lengths
} Bend;

FORMULA Bend bend_of(const Group *g)
{
  Bend bend;
  UNROLLED (arm, 2) bend.inv2[arm] = REAL(1.0) / dot3(g->r[2 * arm], g->r[2 * arm]);
  bend.inv_both = sqrt(bend.inv2[0] * bend.inv2[1]);
  bend.cosine = clamp_cosine(dot3(g->r[0], g->r[2]) * bend.inv_both);
  return bend;
}

FORMULA GroupTerm bend_term(const Group *g, const Bend *bend, Sloped energy)
{
  GroupTerm term = no_term();
  UNROLLED (arm, 2) {
    push(&term, 2 * arm, 1, energy.slope * bend->cosine * bend->inv2[arm], g->r[2 * arm]);
    push(&term, 2 * arm, 1, -energy.slope * bend->inv_both, g->r[2 - 2 * arm]);
  }
  term.energy = energy.value;
  return term;
}

// E = k (theta - theta0)^2
typedef struct {
  real k, theta0;
} angle_harmonic_coeff;

FORMULA GroupTerm angle_harmonic(const Group *g, angle_harmonic_coeff c)
{
  const Bend bend = bend_of(g);
  return bend_term(g, &bend, harmonic_in_angle(bend.cosine, c.k, c.theta0));
}

// The same, with Urey and Bradley's spring between the ends.
typedef struct {
  angle_harmonic_coeff bend;
  real k, r0;
} angle_charmm_coeff;

FORMULA GroupTerm angle_charmm(const Group *g, angle_charmm_coeff c)
{
  GroupTerm term = angle_harmonic(g, c.bend);
  add_spring(&term, g, 0, 2, c.k, c.r0);
  return term;
}

// E = k (1 + cos theta)
typedef struct {
  real k;
} angle_cosine_coeff;

FORMULA GroupTerm angle_cosine(const Group *g, angle_cosine_coeff c)
{
  const Bend bend = bend_of(g);
  const Sloped energy = {c.k * (REAL(1.0) + bend.cosine), c.k};
  return bend_term(g, &bend, energy);
}
