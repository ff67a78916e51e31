// The pairs of SPH with the integral approach to derivatives (Garcia-Senz, Cabezon and Escartin,
// Astron. Astrophys. 538, A9, 2012). doc/pair_sph_iad.rst has the equations. Each particle weighs
// its neighbors with its own support, and a pair meets if either does.

// Wendland's C2 function of r over the support, which is 1 at the center.
FORMULA real wendland(real q)
{
  const real left = fmax(REAL(1.0) - q, REAL(0.0)), square = left * left;
  return square * square * (REAL(1.0) + REAL(4.0) * q);
}

// All three loops have one table. It holds the strength of the artificial viscosity.
typedef struct {
  real alpha;
} iad_pushes_coeff;
typedef iad_pushes_coeff iad_weights_coeff;
typedef iad_pushes_coeff iad_moments_coeff;

// The sum of the neighbors' weights.
FORMULA void iad_weights(Meeting m, const real *i, const real *j, iad_weights_coeff c,
                         FluidTerm *term)
{
  (void) c;
  const real r = sqrt(m.rsq);
  term->at_i[0] = j[IAD_WEIGHT] * wendland(r * i[IAD_PER_SUPPORT]);
  term->at_j[0] = i[IAD_WEIGHT] * wendland(r * j[IAD_PER_SUPPORT]);
}

// Their second moments, as xx yy zz xy xz yz.
FORMULA void iad_moments(Meeting m, const real *i, const real *j, iad_moments_coeff c,
                         FluidTerm *term)
{
  iad_weights(m, i, j, c, term);
  const real at_i = term->at_i[0], at_j = term->at_j[0];
  UNROLLED (n, 6) {
    const real product = m.delta[FUSE_VIRIAL_A(n)] * m.delta[FUSE_VIRIAL_B(n)];
    term->at_i[n] = at_i * product;
    term->at_j[n] = at_j * product;
  }
}

// What takes the place of minus the kernel's gradient, for the matrix of one particle.
FORMULA void iad_gradient(const real *delta, real r, const real *one, real *out)
{
  const real *c = one + IAD_MATRIX;
  const real w = wendland(r * one[IAD_PER_REACH]);
  out[0] = w * (c[0] * delta[0] + c[3] * delta[1] + c[4] * delta[2]);
  out[1] = w * (c[3] * delta[0] + c[1] * delta[1] + c[5] * delta[2]);
  out[2] = w * (c[4] * delta[0] + c[5] * delta[1] + c[2] * delta[2]);
}

// The force, and the rate of energy that balances its work. The viscosity is that of Monaghan,
// J. Comput. Phys. 136, 298 (1997).
FORMULA void iad_pushes(Meeting m, const real *i, const real *j, iad_pushes_coeff c,
                        FluidTerm *term)
{
  const real r = sqrt(m.rsq);
  real of_i[3], of_j[3];
  iad_gradient(m.delta, r, i, of_i);
  iad_gradient(m.delta, r, j, of_j);

  const real speed = fmin(dot3(m.delta, m.dv), REAL(0.0)) / choose(r > REAL(0.0), r, REAL(1.0));
  const real signal = i[SPH_SOUND] + j[SPH_SOUND] - REAL(3.0) * speed;
  const real viscous = REAL(-0.5) * c.alpha * (i[SPH_MASS] * j[SPH_MASS]) * signal * speed /
      (i[SPH_DENSITY] + j[SPH_DENSITY]);
  const real volumes = i[IAD_VOLUME] * j[IAD_VOLUME];
  const real push_i = volumes * i[SPH_PUSH], push_j = volumes * j[SPH_PUSH];
  UNROLLED (k, 3) term->side[k] = (push_i + viscous) * of_i[k] + (push_j + viscous) * of_j[k];

  const real along_i = dot3(m.dv, of_i), along_j = dot3(m.dv, of_j);
  const real friction = REAL(0.5) * viscous * (along_i + along_j);
  term->at_i[0] = -(push_i * along_i + friction);
  term->at_j[0] = -(push_j * along_j + friction);
}
