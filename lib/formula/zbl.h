// The screened repulsion of nuclei (Ziegler, Biersack and Littmark, The Stopping and Range of Ions
// in Matter, 1985), with a polynomial in t = r - inner that takes it smoothly to zero:
//   E = strength phi(r per_length) / r + shift + square t^3 / 3 + cube t^4 / 4

typedef struct {
  real strength, per_length, square, cube, shift;
  real inner;
} zbl_coeff;

FORMULA PairTerm zbl(real rsq, zbl_coeff c)
{
  const real inv = rsqrt(rsq), r = rsq * inv, t = fmax(r - c.inner, REAL(0.0));
  const real shares[4] = {REAL(0.02817), REAL(0.28022), REAL(0.50986), REAL(0.18175)};
  const real rates[4] = {REAL(0.20162), REAL(0.40290), REAL(0.94229), REAL(3.19980)};
  real phi = REAL(0.0), fall = REAL(0.0);
  UNROLLED (n, 4) {
    const real part = shares[n] * exp(-rates[n] * (r * c.per_length));
    phi = phi + part;
    fall = fall + rates[n] * part;
  }
  PairTerm term;
  term.fpair =
      (c.strength * inv * (c.per_length * fall + phi * inv) - t * t * (c.square + c.cube * t)) *
      inv;
  term.energy = c.strength * phi * inv + c.shift +
      t * t * t * (REAL(1.0 / 3.0) * c.square + REAL(0.25) * c.cube * t);
  return term;
}
