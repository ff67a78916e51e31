// Forces along a cluster's bonds that give them their lengths after the next step. The first atom is
// the center. Each atom shares where that step would take it otherwise, and its inverse mass.
// `to_force` turns a mass times a displacement into a force. The trouble is 1 if the equations have
// no real root, and -1 if they are singular.

// The bond from atom b to atom a: now, and after the unconstrained step.
FORMULA void bond_now_and_next(const Group *g, int a, int b, real *now, real *next)
{
  subtract3(g->r[a], g->r[b], now);
  UNROLLED (k, 3) next[k] = now[k] + (g->shared[a][k] - g->shared[b][k]);
}

// One bond has a quadratic equation, whose smaller root is the one.
typedef struct {
  real to_force, length;
} shake_2_coeff;

FORMULA GroupTerm shake_2(const Group *g, shake_2_coeff c)
{
  real now[3], next[3];
  bond_now_and_next(g, 0, 1, now, next);
  const real along = dot3(now, next), nowsq = dot3(now, now);
  const real under_root = along * along - nowsq * (dot3(next, next) - c.length * c.length);
  const real root = sqrt(fmax(under_root, REAL(0.0)));
  const real shift = choose(along < REAL(0.0), -root, root) - along;
  GroupTerm term = no_term();
  push(&term, 0, 1, c.to_force * shift / (nowsq * (g->shared[0][3] + g->shared[1][3])), now);
  term.trouble = choose(under_root < REAL(0.0), REAL(1.0), REAL(0.0));
  return term;
}

// The iteration of Ryckaert, Ciccotti and Berendsen (J. Comput. Phys. 23, 327, 1977) in its matrix
// form, with LAMMPS's test of convergence. Bonds 0 and 1 are from the center to atoms 1 and 2. If
// there is a bond 2, it is from atom `from` to atom `to`.
typedef struct {
  real to_force, length[3], tolerance, most_rounds;
} shake_coeff;

FORMULA GroupTerm shake(const Group *g, shake_coeff c, int bonds, int from, int to)
{
#define FUSE_HEAD(bond) ((bond) == 2 ? from : 0)
#define FUSE_TAIL(bond) ((bond) == 2 ? to : (bond) + 1)
#define FUSE_SIGN(atom, bond) (((atom) == FUSE_HEAD(bond)) - ((atom) == FUSE_TAIL(bond)))
  // Multiplier m moves bond n by coupling[n][m] times bond m.
  real now[3][3], next[3][3], coupling[3][3], linear[3][3], missing[3], multiplier[3];
  UNROLLED (n, bonds) {
    bond_now_and_next(g, FUSE_HEAD(n), FUSE_TAIL(n), now[n], next[n]);
    missing[n] = c.length[n] * c.length[n] - dot3(next[n], next[n]);
    multiplier[n] = REAL(0.0);
  }
  UNROLLED (n, 9) linear[n / 3][n % 3] = REAL(n % 4 == 0);
  UNROLLED (n, bonds)
    UNROLLED (m, bonds) {
      coupling[n][m] = REAL(FUSE_SIGN(FUSE_HEAD(n), m)) * g->shared[FUSE_HEAD(n)][3] -
          REAL(FUSE_SIGN(FUSE_TAIL(n), m)) * g->shared[FUSE_TAIL(n)][3];
      linear[n][m] = REAL(2.0) * coupling[n][m] * dot3(next[n], now[m]);
    }
  real cofactor[3][3];
  UNROLLED (n, 3) cross3(linear[(n + 1) % 3], linear[(n + 2) % 3], cofactor[n]);
  const real determinant = dot3(linear[0], cofactor[0]), inverse = REAL(1.0) / determinant;

  for (real left = c.most_rounds; ANY(left > REAL(0.0));) {
    real rest[3], change = REAL(0.0), largest = REAL(0.0);
    UNROLLED (n, bonds) {
      real moved[3] = {REAL(0.0), REAL(0.0), REAL(0.0)};
      UNROLLED (m, bonds)
        UNROLLED (k, 3) moved[k] = moved[k] + coupling[n][m] * multiplier[m] * now[m][k];
      rest[n] = (missing[n] - dot3(moved, moved)) * inverse;
    }
    UNROLLED (m, bonds) {
      real better = REAL(0.0);
      UNROLLED (n, bonds) better = better + cofactor[n][m] * rest[n];
      change = fmax(change, fabs(better - multiplier[m]));
      largest = fmax(largest, fabs(better));
      multiplier[m] = choose(left > REAL(0.0), better, multiplier[m]);
    }
    left = choose(change > c.tolerance, left - REAL(1.0), REAL(0.0));
    left = choose(largest > REAL(1e150), REAL(0.0), left);
  }
  GroupTerm term = no_term();
  UNROLLED (n, bonds) push(&term, FUSE_HEAD(n), FUSE_TAIL(n), c.to_force * multiplier[n], now[n]);
  term.trouble = choose(fabs(determinant) <= REAL(0.0), REAL(-1.0), REAL(0.0));
  return term;
#undef FUSE_SIGN
#undef FUSE_TAIL
#undef FUSE_HEAD
}

typedef shake_coeff shake_3_coeff;
typedef shake_coeff shake_4_coeff;
typedef shake_coeff shake_triangle_coeff;

FORMULA GroupTerm shake_3(const Group *g, shake_coeff c)
{
  return shake(g, c, 2, 0, 0);
}

FORMULA GroupTerm shake_4(const Group *g, shake_coeff c)
{
  return shake(g, c, 3, 0, 3);
}

FORMULA GroupTerm shake_triangle(const Group *g, shake_coeff c)
{
  return shake(g, c, 3, 1, 2);
}

// The limit of that iteration for a triangle, in closed form. It is the idea of SETTLE (Miyamoto and
// Kollman, J. Comput. Chem. 13, 952, 1992), for any masses and sides. The forces lie in the present
// plane, so the arms keep their heights over it, which fixes the shape of their shadows. The forces
// have no torque, which fixes how the shadows are turned.
typedef struct {
  real to_force, length[3];
} settle_coeff;

FORMULA GroupTerm settle(const Group *g, settle_coeff c)
{
  real now[2][3], next[2][3], axes[3][3], height[2], mass[3];
  UNROLLED (arm, 2) bond_now_and_next(g, arm + 1, 0, now[arm], next[arm]);
  cross3(now[0], now[1], axes[2]);
  const real per_arm = rsqrt(dot3(now[0], now[0])), per_area = rsqrt(dot3(axes[2], axes[2]));
  UNROLLED (k, 3) {
    axes[0][k] = now[0][k] * per_arm;
    axes[2][k] = axes[2][k] * per_area;
  }
  cross3(axes[2], axes[0], axes[1]);
  UNROLLED (arm, 2) height[arm] = dot3(next[arm], axes[2]);

  const real firstsq = c.length[0] * c.length[0], secondsq = c.length[1] * c.length[1];
  const real overlap = REAL(0.5) * (firstsq + secondsq - c.length[2] * c.length[2]);
  const real basesq = firstsq - height[0] * height[0];
  real shadow[2][2];
  shadow[0][0] = sqrt(fmax(basesq, REAL(1e-6) * firstsq));
  shadow[0][1] = REAL(0.0);
  shadow[1][0] = (overlap - height[0] * height[1]) / shadow[0][0];
  const real risesq = secondsq - height[1] * height[1] - shadow[1][0] * shadow[1][0];
  shadow[1][1] = sqrt(fmax(risesq, REAL(0.0)));

  UNROLLED (a, 3) mass[a] = REAL(1.0) / g->shared[a][3];
  const real per_total = REAL(1.0) / (mass[0] + mass[1] + mass[2]);
  const real mutual = -mass[1] * mass[2] * per_total;
  real own[2], unheld[2][2], along = REAL(0.0), about = REAL(0.0), wanted = REAL(0.0);
  UNROLLED (arm, 2) {
    own[arm] = mass[arm + 1] * (mass[0] + mass[2 - arm]) * per_total;
    real moment[2];
    UNROLLED (k, 2) {
      moment[k] = own[arm] * dot3(now[arm], axes[k]) + mutual * dot3(now[1 - arm], axes[k]);
      unheld[arm][k] = dot3(next[arm], axes[k]);
    }
    along = along + moment[0] * shadow[arm][0] + moment[1] * shadow[arm][1];
    about = about + moment[0] * shadow[arm][1] - moment[1] * shadow[arm][0];
    wanted = wanted + moment[0] * unheld[arm][1] - moment[1] * unheld[arm][0];
  }
  // along sin + about cos = wanted, in units that keep the squares in range
  const real per_along = REAL(1.0) / along, tilt = about * per_along, goal = wanted * per_along;
  const real normsq = REAL(1.0) + tilt * tilt, sparesq = normsq - goal * goal;
  const real spare = sqrt(fmax(sparesq, REAL(0.0)));
  const real sine = (goal - tilt * spare) / normsq, cosine = (tilt * goal + spare) / normsq;

  real moved[2][2];
  UNROLLED (arm, 2) {
    moved[arm][0] = cosine * shadow[arm][0] - sine * shadow[arm][1] - unheld[arm][0];
    moved[arm][1] = sine * shadow[arm][0] + cosine * shadow[arm][1] - unheld[arm][1];
  }
  GroupTerm term = no_term();
  UNROLLED (arm, 2)
    UNROLLED (k, 2)
      push(&term, arm + 1, 0, c.to_force * (own[arm] * moved[arm][k] + mutual * moved[1 - arm][k]),
           axes[k]);
  const real least = -fmax(-basesq, fmax(-risesq, -sparesq));
  term.trouble = choose(least < REAL(0.0), REAL(1.0), REAL(0.0));
  return term;
}
