#define FUSE_PI 3.14159265358979323846

// A function's value, and its derivative.
typedef struct {
  real value, slope;
} Sloped;

// What a two-body formula returns: fpair = -(dE/dr)/r, and the pair's whole energy E.
typedef struct {
  real fpair, energy;
} PairTerm;

// CHARMM's cubic in r^2, as if it were an energy. It falls from 1 at the inner radius to 0 where
// r^2 is 1 / per_width further.
FORMULA PairTerm charmm_switch(real rsq, real innersq, real per_width)
{
  const real gone = fmax(rsq - innersq, REAL(0.0)) * per_width, square = gone * gone;
  PairTerm fade;
  fade.fpair = REAL(12.0) * per_width * (gone - square);
  fade.energy = REAL(1.0) + square * (REAL(2.0) * gone - REAL(3.0));
  return fade;
}
