// Every formula for a fixed group of two to four atoms. NAME(&group, NAME_coeff) returns a
// GroupTerm, and NAME_coeff holds only members of type real. lib/terms.h lists them. The loop owns
// periodic images, ghosts and the virial. Terms are always in double.

typedef struct {
  real r[4][3];         // from the second atom, which is where LAMMPS measures images from
  real shared[4][4];    // what the latest Force::Share left for each atom
} Group;

typedef struct {
  real f[4][3], energy, coulomb;
  real trouble;    // if not 0, a value that the user has to hear of; if negative, it ends the run
} GroupTerm;

FORMULA GroupTerm no_term()
{
  GroupTerm term;
  UNROLLED (n, 12) term.f[n / 3][n % 3] = REAL(0.0);
  term.energy = term.coulomb = term.trouble = REAL(0.0);
  return term;
}

// Adds a force along `delta` to atom a, and its reaction to atom b.
FORMULA void push(GroupTerm *term, int a, int b, real size, const real *delta)
{
  UNROLLED (k, 3) {
    term->f[a][k] = term->f[a][k] + size * delta[k];
    term->f[b][k] = term->f[b][k] - size * delta[k];
  }
}

// A box's edge matrix and its inverse, and 1 for each periodic axis.
typedef struct {
  real h[6], h_inv[6], periodic[3];
} Periods;

FORMULA void nearest_image(const Periods *box, real *delta)
{
  real turns[3], shift[3];
  times_triangle(box->h_inv, delta, turns);
  UNROLLED (k, 3) turns[k] = rint(turns[k]) * box->periodic[k];
  times_triangle(box->h, turns, shift);
  UNROLLED (k, 3) delta[k] = delta[k] - shift[k];
}

// Component n of a term's virial.
FORMULA real group_virial(const Group *g, const GroupTerm *term, int atoms, int n)
{
  real sum = g->r[0][FUSE_VIRIAL_A(n)] * term->f[0][FUSE_VIRIAL_B(n)];
  UNROLLED (a, 4)
    if (a > 1 && a < atoms) sum = sum + g->r[a][FUSE_VIRIAL_A(n)] * term->f[a][FUSE_VIRIAL_B(n)];
  return sum;
}

#include "formula/bonds.h"

#include "formula/angles.h"
#include "formula/constraints.h"
#include "formula/sites.h"
#include "formula/torsions.h"
