// Particle-particle particle-mesh with differentiation in wave space (Hockney and Eastwood, Computer
// Simulation Using Particles, 1988, chapter 8), in the dialect that host code and kernels share.

#define FUSE_MOST_ORDER 7

typedef struct {
  double lo[3], h_inv[6];    // of the mesh's box, which a slab makes taller than the atoms'
  double g;                  // Ewald's splitting, an inverse length
  // What a unit charge gets from a unit field, for each row of the answers.
  double to_answer[ANSWER_ROWS];
  double slab_force, slab_stiffness;
  int count[3], order;
  int aliases[3];     // on each side of a wave, that count in its influence
  int window_room;    // for each axis in the table of windows; see lib/mesh.h
} MeshShape;

// The weight of point n of an atom's stencil is the sum of terms[p][n] place^p.
typedef struct {
  double terms[FUSE_MOST_ORDER][FUSE_MOST_ORDER + 1];
} MeshSpline;

// The upward force on a unit charge at height z that makes up for a slab's images.
SHARED double slab_field(const MeshShape *mesh, double z)
{
  return mesh->slab_force + mesh->slab_stiffness * z;
}

// Finds the first point of the stencil on each axis, not wrapped, and the atom's place between two
// points, from -1/2 to 1/2. Returns 0, and the origin, for an atom that is absurdly far away.
SHARED int mesh_place(const MeshShape *mesh, const double *x, int *first, double *place)
{
  const double dx = x[0] - mesh->lo[0], dy = x[1] - mesh->lo[1], dz = x[2] - mesh->lo[2];
  const double *inv = mesh->h_inv;
  const double s[3] = {inv[0] * dx + inv[5] * dy + inv[4] * dz, inv[1] * dy + inv[3] * dz,
                       inv[2] * dz};
  const int sane = fabs(s[0]) + fabs(s[1]) + fabs(s[2]) < 1e3;
  for (int k = 0; k < 3; k++) {
    const double at = (sane ? s[k] : 0.0) * mesh->count[k] + (1.0 - 0.5 * mesh->order);
    first[k] = (int) at - (at < (int) at);
    place[k] = at - first[k] - 0.5;
  }
  return sane;
}

SHARED int mesh_wrap(int point, int count)
{
  if (point >= 0 && point < count) return point;
  return (point % count + count) % count;
}

SHARED void wave_vector(const MeshShape *mesh, const int *wave, double *k)
{
  const double turn = 6.283185307179586477, *inv = mesh->h_inv;
  k[0] = turn * inv[0] * wave[0];
  k[1] = turn * (inv[5] * wave[0] + inv[1] * wave[1]);
  k[2] = turn * (inv[4] * wave[0] + inv[3] * wave[1] + inv[2] * wave[2]);
}

// The wave of a point of the spectrum. Half way along an axis of even length, it is taken as
// negative, or with `other_side` as positive. Returns whether that makes a difference.
SHARED int wave_of(const MeshShape *mesh, const int *point, int other_side, int *wave)
{
  int ambiguous = 0;
  for (int k = 0; k < 3; k++) {
    ambiguous |= 2 * point[k] == mesh->count[k];
    wave[k] = 2 * point[k] >= mesh->count[k] + other_side ? point[k] - mesh->count[k] : point[k];
  }
  return ambiguous;
}

// The optimal influence function, over the volume. Its 4 pi has the digits that LAMMPS gives it.
SHARED double mesh_influence(const MeshShape *mesh, GLOBAL const double *windows, const int *wave)
{
  if (!wave[0] && !wave[1] && !wave[2]) return 0.0;
  const double spread = -0.25 / (mesh->g * mesh->g);
  double k[3], sum = 0.0;
  wave_vector(mesh, wave, k);
  for (int c = -mesh->aliases[2]; c <= mesh->aliases[2]; c++)
    for (int b = -mesh->aliases[1]; b <= mesh->aliases[1]; b++)
      for (int a = -mesh->aliases[0]; a <= mesh->aliases[0]; a++) {
        const int alias[3] = {wave[0] + a * mesh->count[0], wave[1] + b * mesh->count[1],
                              wave[2] + c * mesh->count[2]};
        double q[3], weight = 1.0;
        wave_vector(mesh, alias, q);
        for (int n = 0; n < 3; n++) weight *= windows[n * mesh->window_room + abs(alias[n])];
        const double qsq = q[0] * q[0] + q[1] * q[1] + q[2] * q[2];
        sum += weight * exp(spread * qsq) * (k[0] * q[0] + k[1] * q[1] + k[2] * q[2]) / qsq;
      }
  return 12.5663706 * (mesh->h_inv[0] * mesh->h_inv[1] * mesh->h_inv[2]) * sum /
      (k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
}

// For each row of the answers, the factor from a point of the charges' spectrum to that of the
// row's field; the force's have a further -i. A real transform stands for half of a complex one, so
// an ambiguous wave gets the mean of its two sides. `influence` holds both, and is made if `fresh`.
SHARED void mesh_response(const MeshShape *mesh, GLOBAL const double *windows, const int *point,
                          int fresh, GLOBAL double *influence, int tallies, double *factors)
{
  for (int r = 0; r < ANSWER_ROWS; r++) factors[r] = 0.0;
  for (int side = 0, sides = 1; side < sides; side++) {
    int wave[3];
    double k[3];
    sides = 1 + wave_of(mesh, point, side, wave);
    wave_vector(mesh, wave, k);
    if (fresh) influence[side] = mesh_influence(mesh, windows, wave);
    const double share = influence[side] * (sides == 1 ? 1.0 : 0.5);
    for (int n = 0; n < 3; n++) factors[ROW_F + n] += share * k[n];
    if (!tallies || share == 0.0) continue;

    const double ksq = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
    const double shrink = 2.0 / ksq + 0.5 / (mesh->g * mesh->g);
    factors[ROW_ENERGY] += share;
    for (int n = 0; n < 6; n++)
      factors[ROW_VIRIAL + n] +=
          share * ((n < 3 ? 1.0 : 0.0) - shrink * k[FUSE_VIRIAL_A(n)] * k[FUSE_VIRIAL_B(n)]);
  }
}

// How much a point's squared magnitude counts in the energy and the virial.
SHARED double spectrum_weight(const MeshShape *mesh, const int *point)
{
  return point[0] == 0 || 2 * point[0] == mesh->count[0] ? 0.5 : 1.0;
}
