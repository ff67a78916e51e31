// Three-body formulas. A star is a central atom with a spoke to each near neighbor. NAME(star) adds
// the central atom's energy to the star, and the force on each neighbor to its spoke.
//
// A loop gives the type Star, with `count`, `energy` and `shares_out`, and these words:
//   SPOKE(star, n, field)             a real of spoke n; see space/rows.h
//   OF_PAIR(type, star, n)            the coefficients of the center and one spoke
//   OF_TRIPLE(type, star, j, k)       those of the center and two spokes
// A spoke that is only padding is longer than any cutoff. Coefficients come in fours.

STAR_FORMULA real cosine_between(Star *star, int j, int k)
{
  real cosine = REAL(0.0);
  UNROLLED (a, 3) cosine = cosine + SPOKE(star, j, SPOKE_UNIT + a) * SPOKE(star, k, SPOKE_UNIT + a);
  return cosine;
}

#define ADD_TO_SPOKE(star, n, field, more) SPOKE(star, n, field) = SPOKE(star, n, field) + (more)

// Adds the force on a neighbor, and that force's part of a term's virial to `virial`.
STAR_FORMULA void push_neighbor(Star *star, int n, const real *force, real *virial)
{
  UNROLLED (a, 3) ADD_TO_SPOKE(star, n, SPOKE_FORCE + a, force[a]);
  UNROLLED (v, 6)
    virial[v] = virial[v] +
        SPOKE(star, n, SPOKE_LENGTH) * SPOKE(star, n, SPOKE_UNIT + FUSE_VIRIAL_A(v)) *
            force[FUSE_VIRIAL_B(v)];
}

// For per-atom tallies, the atoms of a term have equal shares. The center keeps what is left.
STAR_FORMULA void share_out(Star *star, int n, real share, real energy, const real *virial)
{
  if (!star->shares_out) return;
  ADD_TO_SPOKE(star, n, SPOKE_ENERGY, share * energy);
  UNROLLED (v, 6) ADD_TO_SPOKE(star, n, SPOKE_VIRIAL + v, share * virial[v]);
}

// A term of one spoke, with its derivative by the length.
STAR_FORMULA void add_stretch(Star *star, int n, real energy, real by_length)
{
  real force[3], virial[6];
  UNROLLED (v, 6) virial[v] = REAL(0.0);
  UNROLLED (a, 3) force[a] = -by_length * SPOKE(star, n, SPOKE_UNIT + a);
  push_neighbor(star, n, force, virial);
  share_out(star, n, REAL(0.5), energy, virial);
  star->energy = star->energy + energy;
}

// A term of two spokes, with its derivatives by their lengths and by the cosine between them.
STAR_FORMULA void add_bend(Star *star, int j, int k, real cosine, real energy, real by_j, real by_k,
                           real by_cosine)
{
  const real across_j = by_cosine * SPOKE(star, j, SPOKE_INVERSE);
  const real across_k = by_cosine * SPOKE(star, k, SPOKE_INVERSE);
  real on_j[3], on_k[3], virial[6];
  UNROLLED (v, 6) virial[v] = REAL(0.0);
  UNROLLED (a, 3) {
    const real unit_j = SPOKE(star, j, SPOKE_UNIT + a), unit_k = SPOKE(star, k, SPOKE_UNIT + a);
    on_j[a] = (across_j * cosine - by_j) * unit_j - across_j * unit_k;
    on_k[a] = (across_k * cosine - by_k) * unit_k - across_k * unit_j;
  }
  push_neighbor(star, j, on_j, virial);
  push_neighbor(star, k, on_k, virial);
  share_out(star, j, REAL(1.0 / 3.0), energy, virial);
  share_out(star, k, REAL(1.0 / 3.0), energy, virial);
  star->energy = star->energy + energy;
}

// For the loops. `delta` goes from the center to the neighbor.
STAR_FORMULA void start_spoke(Star *star, int n, const real *delta)
{
  const real rsq = dot3(delta, delta), inv = rsqrt(rsq);
  UNROLLED (a, 3) SPOKE(star, n, SPOKE_UNIT + a) = delta[a] * inv;
  SPOKE(star, n, SPOKE_LENGTH) = rsq * inv;
  SPOKE(star, n, SPOKE_INVERSE) = inv;
  UNROLLED (r, ANSWER_ROWS)
    if (r < FORCE_ROWS || star->shares_out) SPOKE(star, n, SPOKE_ANSWERS + r) = REAL(0.0);
}

// For the loops: sets the ANSWER_ROWS answers of the center, and returns the whole star's in `whole`.
STAR_FORMULA void close_star(Star *star, real *center, real *whole)
{
  UNROLLED (r, ANSWER_ROWS) center[r] = whole[r] = REAL(0.0);
  whole[ROW_ENERGY] = star->energy;
  for (int n = 0; n < star->count; n++) {
    UNROLLED (r, ANSWER_ROWS)
      if (r < FORCE_ROWS || star->shares_out)
        center[r] = center[r] - SPOKE(star, n, SPOKE_ANSWERS + r);
    UNROLLED (v, 6)
      whole[ROW_VIRIAL + v] = whole[ROW_VIRIAL + v] +
          SPOKE(star, n, SPOKE_LENGTH) * SPOKE(star, n, SPOKE_UNIT + FUSE_VIRIAL_A(v)) *
              SPOKE(star, n, SPOKE_FORCE + FUSE_VIRIAL_B(v));
  }
  UNROLLED (r, ANSWER_ROWS) center[r] = center[r] + whole[r];
}

#include "formula/sw.h"
#include "formula/tersoff.h"

#define FUSE_STAR_FORMULAS(X) X(sw) X(tersoff)
