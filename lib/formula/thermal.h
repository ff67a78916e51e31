// Stages that measure and set the temperature.

// Sums: weight times m v v, as xx yy zz xy xz yz.
typedef struct {
  real weight;
} kinetic_args;

FORMULA Particle kinetic(Particle p, kinetic_args a)
{
  const real mass = a.weight / p.inverse_mass;
  UNROLLED (n, 6) p.sum[n] = mass * p.v[FUSE_VIRIAL_A(n)] * p.v[FUSE_VIRIAL_B(n)];
  return p;
}

typedef struct {
  real factor;
} scale_velocity_args;

FORMULA Particle scale_velocity(Particle p, scale_velocity_args a)
{
  UNROLLED (k, 3) p.v[k] = p.v[k] * a.factor;
  return p;
}

// Langevin's bath with uniform noise (Dunweg and Paul, Int. J. Mod. Phys. C 2, 817, 1991):
//   f += -friction w^2 v + heat w noise - offset
// own[0] is the atom's ID, which keys its noise, and own[1] is w, the root of its mass over its
// type's scale. The added force is left in own[2] to own[4]. Sums: the random force.
typedef struct {
  real friction, heat, offset[3];
} bath_args;

FORMULA Particle bath(Particle p, bath_args a)
{
  UNROLLED (k, 3) {
    p.sum[k] = a.heat * p.own[1] * p.noise[k];
    p.own[2 + k] = p.sum[k] - a.friction * p.own[1] * p.own[1] * p.v[k] - a.offset[k];
    p.f[k] = p.f[k] + p.own[2 + k];
  }
  return p;
}

// Sums: weight times the power of the force that `bath` left.
typedef struct {
  real weight;
} power_args;

FORMULA Particle power(Particle p, power_args a)
{
  p.sum[0] = a.weight * dot3(p.own + 2, p.v);
  return p;
}
