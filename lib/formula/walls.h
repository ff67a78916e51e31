// Flat walls. `normal` is the unit vector into the box, and the wall is where normal . x = level.

// Mirrors an atom that is behind the wall.
typedef struct {
  real normal[3], level;
} reflect_args;

FORMULA Particle reflect(Particle p, reflect_args a)
{
  const real gap = dot3(a.normal, p.x) - a.level;
  const real back = choose(gap < REAL(0.0), REAL(2.0), REAL(0.0));
  const real speed = dot3(a.normal, p.v);
  UNROLLED (k, 3) {
    p.x[k] = p.x[k] - back * gap * a.normal[k];
    p.v[k] = p.v[k] - back * speed * a.normal[k];
  }
  return p;
}

// E = repel / gap^n - attract / gap^m - shift, within the cutoff.
// Sums: the energy, the force on the atoms, its virial, and the atoms on or behind the wall.
typedef struct {
  real normal[3], level, cutoff, repel, attract, shift;
} soft_wall_args;

FORMULA Particle soft_wall(Particle p, soft_wall_args a, int n, int m)
{
  const real gap = dot3(a.normal, p.x) - a.level;
  UNROLLED (s, 4) p.sum[s] = REAL(0.0);
  if (!ANY(gap < a.cutoff)) return p;
  const real near =
      choose(gap > REAL(0.0), choose(gap < a.cutoff, REAL(1.0), REAL(0.0)), REAL(0.0));
  const real inverse = REAL(1.0) / choose(gap > REAL(0.0), gap, a.cutoff);
  const real inv3 = inverse * inverse * inverse;
  real repel = a.repel * near, attract = a.attract * near;
  UNROLLED (power, n / 3) repel = repel * inv3;
  UNROLLED (power, m / 3) attract = attract * inv3;
  p.sum[0] = repel - attract - a.shift * near;
  p.sum[2] = REAL(n) * repel - REAL(m) * attract;
  p.sum[1] = p.sum[2] * inverse;
  p.sum[3] = choose(gap <= REAL(0.0), REAL(1.0), REAL(0.0));
  UNROLLED (k, 3) p.f[k] = p.f[k] + p.sum[1] * a.normal[k];
  return p;
}

typedef soft_wall_args wall_9_3_args;

FORMULA Particle wall_9_3(Particle p, wall_9_3_args a)
{
  return soft_wall(p, a, 9, 3);
}

typedef soft_wall_args wall_12_6_args;

FORMULA Particle wall_12_6(Particle p, wall_12_6_args a)
{
  return soft_wall(p, a, 12, 6);
}
