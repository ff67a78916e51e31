// Stages on the fields of space/fields.h, which are their columns.

// Half a step of the energy and the density, from the first field on.
typedef struct {
  real dt;
} evolve_args;

FORMULA Particle evolve(Particle p, evolve_args a)
{
  UNROLLED (n, 2) p.own[FIELD_ENERGY + n] = p.own[FIELD_ENERGY + n] + a.dt * p.own[n];
  return p;
}

// The velocity that a whole step with the current force would give. Its columns end in that field.
typedef kick_args foresee_args;

FORMULA Particle foresee(Particle p, foresee_args a)
{
  UNROLLED (k, 3) p.own[FUSE_FIRST_WRITTEN_COLUMN + k] = p.v[k] + a.dtf * p.inverse_mass * p.f[k];
  return p;
}

// The smoothing length: `spacings` times (m / density)^power, within bounds. Its columns start at
// the density.
typedef struct {
  real spacings, power, least, most;
} smooth_args;

FORMULA Particle smooth(Particle p, smooth_args a)
{
  const real crowding = p.own[0] * p.inverse_mass;
  const real safe = choose(crowding > REAL(0.0), crowding, REAL(1.0));
  const real wanted = fmin(fmax(a.spacings * exp(-a.power * log(safe)), a.least), a.most);
  p.own[FIELD_LENGTH - FIELD_DENSITY] = choose(crowding > REAL(0.0), wanted, a.most);
  return p;
}
