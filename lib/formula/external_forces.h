// Stages that replace or add to the force.

// Each component becomes `value`, unless `keep` is 1. Sums: the force before, and the atoms.
typedef struct {
  real keep[3], value[3];
} set_force_args;

FORMULA Particle set_force(Particle p, set_force_args a)
{
  UNROLLED (k, 3) {
    p.sum[k] = p.f[k];
    p.f[k] = choose(a.keep[k] > REAL(0.5), p.f[k], a.value[k]);
  }
  p.sum[3] = REAL(1.0);
  return p;
}

typedef struct {
  real force[3];
} add_force_args;

FORMULA Particle add_force(Particle p, add_force_args a)
{
  UNROLLED (k, 3) p.f[k] = p.f[k] + a.force[k];
  return p;
}

// Sums for a constant force that is about to be added: its potential energy, the force before, and
// its virial as xx yy zz xy xz yz.
typedef struct {
  real h[6], force[3];
} force_work_args;

FORMULA Particle force_work(Particle p, force_work_args a)
{
  real r[3];
  unwrapped(&p, a.h, r);
  p.sum[0] = REAL(0.0) - dot3(a.force, r);
  UNROLLED (k, 3) p.sum[1 + k] = p.f[k];
  UNROLLED (n, 6) p.sum[4 + n] = a.force[FUSE_VIRIAL_A(n)] * r[FUSE_VIRIAL_B(n)];
  return p;
}

// f += m g. Sums: the potential energy.
typedef struct {
  real g[3];
} gravity_args;

FORMULA Particle gravity(Particle p, gravity_args a)
{
  const real mass = REAL(1.0) / p.inverse_mass;
  UNROLLED (k, 3) p.f[k] = p.f[k] + mass * a.g[k];
  p.sum[0] = REAL(0.0) - mass * dot3(a.g, p.x);
  return p;
}

// f -= weight gamma v, with gamma in own[0].
typedef struct {
  real weight;
} viscous_args;

FORMULA Particle viscous(Particle p, viscous_args a)
{
  UNROLLED (k, 3) p.f[k] = p.f[k] - a.weight * p.own[0] * p.v[k];
  return p;
}

// A spring, with a stiffness for each axis, to the point in own[0] to own[2]. Sums: its energy.
typedef struct {
  real h[6], stiffness[3];
} tether_args;

FORMULA Particle tether(Particle p, tether_args a)
{
  real stretch[3], pull[3];
  unwrapped(&p, a.h, stretch);
  UNROLLED (k, 3) {
    stretch[k] = stretch[k] - p.own[k];
    pull[k] = a.stiffness[k] * stretch[k];
    p.f[k] = p.f[k] - pull[k];
  }
  p.sum[0] = REAL(0.5) * dot3(pull, stretch);
  return p;
}
