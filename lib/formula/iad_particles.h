// The particles of formula/iad_pairs.h. A type's values are its adiabatic index, or 0 if it takes
// no part, and 1 if there is a third dimension. The support is twice the smoothing length.

FORMULA real iad_per_support(const Parcel *p)
{
  return REAL(0.5) / p->field[FIELD_LENGTH];
}

// The kernel at its center.
FORMULA real iad_height(const Parcel *p)
{
  const real per = iad_per_support(p);
  return per * per *
      choose(p->of_type[1] > REAL(0.0), REAL(10.5 / FUSE_PI) * per, REAL(7.0 / FUSE_PI));
}

// The same, over the kernel's second moment along one axis.
FORMULA real iad_steepness(const Parcel *p)
{
  const real per = iad_per_support(p);
  return iad_height(p) * per * per * choose(p->of_type[1] > REAL(0.0), REAL(15.0), REAL(14.4));
}

FORMULA void iad_density_inputs(const Parcel *p, real *in)
{
  in[IAD_WEIGHT] = p->mass;
  in[IAD_PER_SUPPORT] = iad_per_support(p);
}

// Wendland's kernel overrates a density, by a power of the particle's own share of the sum (Dehnen
// and Aly, Mon. Not. R. Astron. Soc. 425, 1068, 2012). The factors are fitted to lattices.
FORMULA void iad_density_finish(Parcel *p, const real *sums)
{
  const real all = p->mass + sums[0], share = p->mass / all;
  const real excess =
      share * share * choose(p->of_type[1] > REAL(0.0), REAL(0.21), REAL(0.175) * sqrt(share));
  p->field[FIELD_DENSITY] =
      choose(p->of_type[0] > REAL(0.0), iad_height(p) * all * (REAL(1.0) - excess),
             p->field[FIELD_DENSITY]);
}

FORMULA void iad_matrix_inputs(const Parcel *p, real *in)
{
  in[IAD_WEIGHT] = p->mass / p->field[FIELD_DENSITY];
  in[IAD_PER_SUPPORT] = iad_per_support(p);
}

// The field is the inverse of the moments, scaled so that in a continuum it is the unit matrix.
// Neighbors that are few, or lie in a plane, define no gradient, and it is then the unit matrix too.
FORMULA void iad_matrix_finish(Parcel *p, const real *sums)
{
  real t[6], minors[6];
  UNROLLED (n, 6) t[n] = iad_steepness(p) * sums[n];
  t[2] = choose(p->of_type[1] > REAL(0.0), t[2], REAL(1.0));
  UNROLLED (k, 3) {
    const int a = (k + 1) % 3, b = (k + 2) % 3;
    // The element that lacks axis k is number 5 - k.
    minors[k] = t[a] * t[b] - t[5 - k] * t[5 - k];
    minors[5 - k] = t[5 - a] * t[5 - b] - t[k] * t[5 - k];
  }
  const real determinant = t[0] * minors[0] + t[3] * minors[3] + t[4] * minors[4];
  UNROLLED (n, 6)
    p->field[FIELD_MATRIX + n] =
        choose(determinant > REAL(0.01), minors[n] / determinant, REAL(n < 3 ? 1.0 : 0.0));
}

// P = (gamma - 1) density e / m, and 0 if the energy is not positive.
FORMULA void iad_forces_inputs(const Parcel *p, real *in)
{
  const real gamma = p->of_type[0], density = p->field[FIELD_DENSITY];
  const real per_density = (gamma - REAL(1.0)) * fmax(p->field[FIELD_ENERGY], REAL(0.0)) / p->mass;
  flow_inputs(p, in);
  in[SPH_PUSH] = per_density * density;
  in[SPH_SOUND] = sqrt(gamma * per_density);
  in[IAD_VOLUME] = p->mass / density;
  in[IAD_PER_REACH] = iad_per_support(p);
  UNROLLED (n, 6) in[IAD_MATRIX + n] = iad_steepness(p) * p->field[FIELD_MATRIX + n];
}

#define iad_forces_finish sph_heat_finish
