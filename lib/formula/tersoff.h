// Tersoff (Phys. Rev. B 37, 6991, 1988, and 39, 5566, 1989):
//   E_i = 1/2 sum_j fade(r_j) [repel exp(-repel_decay r_j) - order attract exp(-attract_decay r_j)]
//   order = (1 + crowding^power)^(-1 / (2 power))
//   crowding = sum_k fade(r_k) g(cos) exp((rate (r_j - r_k))^m), where m is 1 or 3
//   g = gain (1 + height u^2 / (widthsq + u^2)), with u = rest - cos

typedef struct {
  real middle, per_width, repel, repel_decay, attract, attract_decay, power, order_power;
} tersoff_pair;

typedef struct {
  real middle, per_width, rate, m, gain, height, widthsq, rest;
} tersoff_triple;

// Half a wave of a sine, from 1 to 0.
FORMULA Sloped tersoff_fade(real r, real middle, real per_width)
{
  const real turn = (r - middle) * per_width;
  Sloped fade = {choose(turn < REAL(0.0), REAL(1.0), REAL(0.0)), REAL(0.0)};
  if (!ANY(fabs(turn) < REAL(0.5))) return fade;
  const real within = choose(fabs(turn) < REAL(0.5), turn, REAL(0.0));
  fade.value = choose(fabs(turn) < REAL(0.5), REAL(0.5) - REAL(0.5) * sinpi(within), fade.value);
  fade.slope =
      choose(fabs(turn) < REAL(0.5), REAL(-0.5 * FUSE_PI) * per_width * cospi(within), REAL(0.0));
  return fade;
}

// In logarithms, since crowding^power can be past the range of float.
FORMULA Sloped tersoff_order(real crowding, tersoff_pair c)
{
  const real least = REAL(1e-30), safe = fmax(crowding, least);
  const real level = c.power * log(safe), lesser = exp(-fabs(level)), sum = REAL(1.0) + lesser;
  const real order = exp(c.order_power * (fmax(level, REAL(0.0)) + log(sum)));
  const real slope =
      REAL(-0.5) * order * choose(level > REAL(0.0), REAL(1.0), lesser) / (sum * safe);
  const Sloped found = {choose(crowding > least, order, REAL(1.0)),
                        choose(crowding > least, slope, REAL(0.0))};
  return found;
}

STAR_FORMULA void tersoff(Star *star)
{
  // The derivatives of spoke k's part of the crowding of spoke j.
  enum { BY_J = SPOKE_SCRATCH, BY_K, BY_COSINE };
  for (int j = 0; j < star->count; j++) {
    const tersoff_pair c = OF_PAIR(tersoff_pair, star, j);
    const real r = SPOKE(star, j, SPOKE_LENGTH);
    const Sloped fade = tersoff_fade(r, c.middle, c.per_width);

    real crowding = REAL(0.0);
    for (int k = 0; k < star->count; k++) {
      if (k == j) continue;
      const tersoff_triple t = OF_TRIPLE(tersoff_triple, star, j, k);
      const real other = SPOKE(star, k, SPOKE_LENGTH), u = t.rest - cosine_between(star, j, k);
      const Sloped its_fade = tersoff_fade(other, t.middle, t.per_width);
      const real bell = REAL(1.0) / (t.widthsq + u * u);
      const real g = t.gain + t.gain * t.height * (u * u * bell);
      // Padding must not overflow.
      const real lead =
          choose(fade.value * its_fade.value > REAL(0.0), t.rate * (r - other), REAL(0.0));
      const real extra = choose(t.m > REAL(2.0), lead * lead, REAL(1.0));
      // LAMMPS stops it at 1e30.
      const real growth = exp(fmin(lead * extra, REAL(69.07755278982137)));
      const real part = its_fade.value * g * growth, by_j = part * (t.m * t.rate * extra);
      crowding = crowding + part;
      SPOKE(star, k, BY_J) = by_j;
      SPOKE(star, k, BY_K) = its_fade.slope * g * growth - by_j;
      SPOKE(star, k, BY_COSINE) = REAL(-2.0) * t.gain * t.height * (t.widthsq * bell) * (u * bell) *
          (its_fade.value * growth);
    }

    const Sloped order = tersoff_order(crowding, c);
    const real repel = REAL(0.5) * c.repel * exp(-c.repel_decay * r);
    const real attract = REAL(0.5) * c.attract * exp(-c.attract_decay * r);
    const real whole = repel - order.value * attract;
    add_stretch(star, j, fade.value * whole,
                fade.slope * whole +
                    fade.value * (c.attract_decay * order.value * attract - c.repel_decay * repel));

    const real by_crowding = -fade.value * attract * order.slope;
    for (int k = 0; k < star->count; k++)
      if (k != j)
        add_bend(star, j, k, cosine_between(star, j, k), REAL(0.0),
                 by_crowding * SPOKE(star, k, BY_J), by_crowding * SPOKE(star, k, BY_K),
                 by_crowding * SPOKE(star, k, BY_COSINE));
  }
}
