// Terms of four atoms, with the angle phi between the planes of the first three and the last three.
// It is 0 for cis. The forces follow Blondel and Karplus (J. Comput. Chem. 17, 1132, 1996).

// For each of the two arms: its part across the axis, and that part's square, over the arm's
// length; one over that length; and its part along the axis, over the axis's length.
typedef struct {
  real axis[3], across[2][3], acrosssq[2], per_length[2], lever[2];
} Twist;

FORMULA Twist twist_of(const Group *g)
{
  Twist t;
  real arms[2][3];
  const real per_axis = rsqrt(dot3(g->r[2], g->r[2]));
  UNROLLED (k, 3) {
    t.axis[k] = g->r[2][k] * per_axis;
    arms[0][k] = g->r[0][k];
    arms[1][k] = g->r[3][k] - g->r[2][k];
  }
  UNROLLED (arm, 2) {
    const real along = dot3(arms[arm], t.axis);
    t.per_length[arm] = rsqrt(dot3(arms[arm], arms[arm]));
    t.lever[arm] = along * per_axis;
    UNROLLED (k, 3) t.across[arm][k] = (arms[arm][k] - along * t.axis[k]) * t.per_length[arm];
    t.acrosssq[arm] = dot3(t.across[arm], t.across[arm]);
  }
  return t;
}

// Adds a force on an arm's end, and those on the axis's atoms that leave no net force or torque.
FORMULA void push_arm(GroupTerm *term, const Twist *t, int arm, real size, const real *direction)
{
  push(term, 3 * arm, 1 + arm, size * t->per_length[arm], direction);
  push(term, 1, 2, size * t->per_length[arm] * t->lever[arm], direction);
}

// E = k + in_phase cos(n phi) + in_quadrature sin(n phi). Three atoms in a line give no force.
typedef struct {
  real k, in_phase, in_quadrature, n;
} torsion_wave_coeff;

FORMULA GroupTerm torsion_wave(const Group *g, torsion_wave_coeff c)
{
  const Twist t = twist_of(g);
  real inv2[2], sideways[2][3];
  UNROLLED (arm, 2) {
    inv2[arm] = choose(t.acrosssq[arm] > REAL(1e-24), REAL(1.0) / t.acrosssq[arm], REAL(0.0));
    cross3(t.axis, t.across[arm], sideways[arm]);
  }
  const real inv_both = sqrt(inv2[0] * inv2[1]);
  const real cosine = dot3(t.across[0], t.across[1]) * inv_both;
  const real sine = dot3(sideways[0], t.across[1]) * inv_both;

  real cos_n = REAL(1.0), sin_n = REAL(0.0);
  for (real done = REAL(0.0); ANY(done < c.n); done = done + REAL(1.0)) {
    const real next = cos_n * cosine - sin_n * sine;
    sin_n = choose(done < c.n, sin_n * cosine + cos_n * sine, sin_n);
    cos_n = choose(done < c.n, next, cos_n);
  }
  const real slope = c.n * (c.in_quadrature * cos_n - c.in_phase * sin_n);
  GroupTerm term = no_term();
  push_arm(&term, &t, 0, slope * inv2[0], sideways[0]);
  push_arm(&term, &t, 1, -slope * inv2[1], sideways[1]);
  term.energy = c.k + c.in_phase * cos_n + c.in_quadrature * sin_n;
  return term;
}

// For energies that depend on cos phi alone. As in LAMMPS, an arm's squared sine stops at `least`.
FORMULA Bend twist_cosine(const Twist *t, real least)
{
  Bend bend;
  UNROLLED (arm, 2) bend.inv2[arm] = REAL(1.0) / fmax(t->acrosssq[arm], least);
  bend.inv_both = sqrt(bend.inv2[0] * bend.inv2[1]);
  bend.cosine = clamp_cosine(dot3(t->across[0], t->across[1]) * bend.inv_both);
  return bend;
}

FORMULA GroupTerm twist_term(const Twist *t, const Bend *bend, Sloped energy)
{
  GroupTerm term = no_term();
  UNROLLED (arm, 2) {
    real away[3];
    UNROLLED (k, 3)
      away[k] = bend->cosine * bend->inv2[arm] * t->across[arm][k] -
          bend->inv_both * t->across[1 - arm][k];
    push_arm(&term, t, arm, energy.slope, away);
  }
  term.energy = energy.value;
  return term;
}

// E = sum of a[n] cos^n phi
typedef struct {
  real a[7];
} torsion_powers_coeff;

FORMULA GroupTerm torsion_powers(const Group *g, torsion_powers_coeff c)
{
  const Twist t = twist_of(g);
  const Bend bend = twist_cosine(&t, REAL(1e-6));
  Sloped energy = {c.a[6], REAL(0.0)};
  UNROLLED (n, 6) {
    energy.slope = energy.slope * bend.cosine + energy.value;
    energy.value = energy.value * bend.cosine + c.a[5 - n];
  }
  return twist_term(&t, &bend, energy);
}

// E = k (|phi| - phi0)^2
typedef struct {
  real k, phi0;
} torsion_harmonic_coeff;

FORMULA GroupTerm torsion_harmonic(const Group *g, torsion_harmonic_coeff c)
{
  const Twist t = twist_of(g);
  const Bend bend = twist_cosine(&t, REAL(1e-3));
  return twist_term(&t, &bend, harmonic_in_angle(bend.cosine, c.k, c.phi0));
}
