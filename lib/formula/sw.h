// Stillinger and Weber (Phys. Rev. B 31, 5262, 1985):
//   E = sum over pairs of [repel (size/r)^p - attract (size/r)^q] exp(size / (r - edge))
//     + sum over angles of stiffness (cos - rest)^2 exp(range_j / (r_j - edge_j)) exp(the same for k)

typedef struct {
  real cutoff, edge, size, range, repel, attract, p, q;
} sw_pair;

typedef struct {
  real stiffness, rest, unused[2];
} sw_triple;

STAR_FORMULA void sw(Star *star)
{
  enum { FADE = SPOKE_SCRATCH, RATE };
  for (int n = 0; n < star->count; n++) {
    const sw_pair c = OF_PAIR(sw_pair, star, n);
    const real r = SPOKE(star, n, SPOKE_LENGTH), inv = SPOKE(star, n, SPOKE_INVERSE);
    const real pole = REAL(1.0) / choose(r < c.cutoff, r - c.edge, REAL(-1.0));
    const real log_ratio = log(choose(r < c.cutoff, c.size * inv, REAL(1.0)));
    const real repel = c.repel * exp(c.p * log_ratio), attract = c.attract * exp(c.q * log_ratio);
    // Each of a pair's two stars has half of it.
    const real fade = choose(r < c.cutoff, REAL(0.5) * exp(c.size * pole), REAL(0.0));
    const real energy = (repel - attract) * fade;
    add_stretch(star, n, energy,
                (c.q * attract - c.p * repel) * inv * fade - energy * c.size * pole * pole);
    SPOKE(star, n, FADE) = choose(r < c.cutoff, exp(c.range * pole), REAL(0.0));
    SPOKE(star, n, RATE) = -c.range * pole * pole;
  }

  for (int j = 1; j < star->count; j++)
    for (int k = 0; k < j; k++) {
      const sw_triple c = OF_TRIPLE(sw_triple, star, j, k);
      const real cosine = cosine_between(star, j, k), off = cosine - c.rest;
      const real pull = c.stiffness * SPOKE(star, j, FADE) * SPOKE(star, k, FADE) * off;
      const real energy = pull * off;
      add_bend(star, j, k, cosine, energy, energy * SPOKE(star, j, RATE),
               energy * SPOKE(star, k, RATE), pull + pull);
    }
}
