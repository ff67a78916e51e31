// Per-atom stages. NAME(particle, NAME_args) returns the changed particle, and NAME_args holds
// only members of type real. The loop applies a stage to its group and stores what it declares
// in lib/pass.h.
typedef struct {
  real x[3], v[3], f[3], inverse_mass;
} Particle;

// Half a step of velocity Verlet: v += dtf f / m, where dtf is dt/2 times the unit conversion.
typedef struct {
  real dtf;
} kick_args;

FORMULA Particle kick(Particle p, kick_args a)
{
  const real dtfm = a.dtf * p.inverse_mass;
  for (int k = 0; k < 3; k++) p.v[k] = p.v[k] + dtfm * p.f[k];
  return p;
}

// x += dt v
typedef struct {
  real dt;
} drift_args;

FORMULA Particle drift(Particle p, drift_args a)
{
  for (int k = 0; k < 3; k++) p.x[k] = p.x[k] + a.dt * p.v[k];
  return p;
}
