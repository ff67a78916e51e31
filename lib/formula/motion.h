// Stages that integrate the equations of motion, and that follow a changing box.

// Half a step of velocity Verlet: v += dtf f / m, where dtf is dt/2 times the unit conversion.
typedef struct {
  real dtf;
} kick_args;

FORMULA Particle kick(Particle p, kick_args a)
{
  const real dtfm = a.dtf * p.inverse_mass;
  UNROLLED (k, 3) p.v[k] = p.v[k] + dtfm * p.f[k];
  return p;
}

// x += dt v
typedef struct {
  real dt;
} drift_args;

FORMULA Particle drift(Particle p, drift_args a)
{
  UNROLLED (k, 3) p.x[k] = p.x[k] + a.dt * p.v[k];
  return p;
}

// Shortens v to a greatest speed. Sums: the atoms that were slowed.
typedef struct {
  real speed_sq;
} limit_speed_args;

FORMULA Particle limit_speed(Particle p, limit_speed_args a)
{
  const real speed_sq = dot3(p.v, p.v);
  const real factor = sqrt(a.speed_sq / choose(speed_sq > a.speed_sq, speed_sq, a.speed_sq));
  UNROLLED (k, 3) p.v[k] = choose(speed_sq > a.speed_sq, p.v[k] * factor, p.v[k]);
  p.sum[0] = choose(speed_sq > a.speed_sq, REAL(1.0), REAL(0.0));
  return p;
}

// A barostat's drag: v = m v.
typedef struct {
  real m[6];
} strain_velocity_args;

FORMULA Particle strain_velocity(Particle p, strain_velocity_args a)
{
  const real before[3] = {p.v[0], p.v[1], p.v[2]};
  times_triangle(a.m, before, p.v);
  return p;
}

// Keeps the fractional coordinates while the box changes: x = new_lo + m (x - old_lo).
typedef struct {
  real old_lo[3], m[6], new_lo[3];
} remap_args;

FORMULA Particle remap(Particle p, remap_args a)
{
  real inside[3];
  UNROLLED (k, 3) inside[k] = p.x[k] - a.old_lo[k];
  times_triangle(a.m, inside, p.x);
  UNROLLED (k, 3) p.x[k] = p.x[k] + a.new_lo[k];
  return p;
}

// Keeps a two-dimensional system in its plane.
typedef struct {
  real zero;
} flatten_args;

FORMULA Particle flatten(Particle p, flatten_args a)
{
  p.v[2] = p.f[2] = a.zero;
  return p;
}

// Sums: weight times m v.
typedef struct {
  real weight;
} momentum_args;

FORMULA Particle momentum(Particle p, momentum_args a)
{
  UNROLLED (k, 3) p.sum[k] = a.weight / p.inverse_mass * p.v[k];
  return p;
}

typedef struct {
  real by[3];
} shift_velocity_args;

FORMULA Particle shift_velocity(Particle p, shift_velocity_args a)
{
  UNROLLED (k, 3) p.v[k] = p.v[k] + a.by[k];
  return p;
}

// Sums: weight times m x, unwrapped.
typedef struct {
  real h[6], weight;
} center_args;

FORMULA Particle center(Particle p, center_args a)
{
  unwrapped(&p, a.h, p.sum);
  UNROLLED (k, 3) p.sum[k] = a.weight / p.inverse_mass * p.sum[k];
  return p;
}

// Sums about a center: the angular momentum, then m r r as xx yy zz xy xz yz.
typedef struct {
  real h[6], center[3];
} spin_args;

FORMULA Particle spin(Particle p, spin_args a)
{
  const real mass = REAL(1.0) / p.inverse_mass;
  real r[3];
  unwrapped(&p, a.h, r);
  UNROLLED (k, 3) r[k] = r[k] - a.center[k];
  UNROLLED (k, 3)
    p.sum[k] = mass * (r[(k + 1) % 3] * p.v[(k + 2) % 3] - r[(k + 2) % 3] * p.v[(k + 1) % 3]);
  UNROLLED (n, 6) p.sum[3 + n] = mass * r[FUSE_VIRIAL_A(n)] * r[FUSE_VIRIAL_B(n)];
  return p;
}

// Takes away a rigid rotation: v -= omega x r.
typedef struct {
  real h[6], center[3], omega[3];
} unspin_args;

FORMULA Particle unspin(Particle p, unspin_args a)
{
  real r[3];
  unwrapped(&p, a.h, r);
  UNROLLED (k, 3) r[k] = r[k] - a.center[k];
  UNROLLED (k, 3)
    p.v[k] =
        p.v[k] - (a.omega[(k + 1) % 3] * r[(k + 2) % 3] - a.omega[(k + 2) % 3] * r[(k + 1) % 3]);
  return p;
}
