// Functions that are given as numbers. A curve is a run of knots at even steps, and a knot is the
// cubic for one step, constant first. A loop holds all curves of a potential in one array, and
// gives the type Curves and load_knot(). All curves in one call of a formula are at the same step.

// Past either end, a curve stays in its first or its last step.
typedef struct {
  real step, within;
} Place;

FORMULA Place place_on_curve(real steps, real last)
{
  Place place;
  place.step = fmax(fmin(floor(steps), last), REAL(0.0));
  place.within = fmin(steps - place.step, REAL(1.0));
  return place;
}

// The slope is for a whole step.
CURVE_FORMULA Sloped on_curve(Curves curves, real first_knot, Place place)
{
  real c[4];
  load_knot(curves, first_knot, place.step, c);
  const real p = place.within;
  Sloped found;
  found.value = ((c[3] * p + c[2]) * p + c[1]) * p + c[0];
  found.slope = (REAL(3.0) * c[3] * p + REAL(2.0) * c[2]) * p + c[1];
  return found;
}
