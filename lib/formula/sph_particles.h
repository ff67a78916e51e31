// The particles of LAMMPS's SPH package; see formula/sph_pairs.h.

FORMULA void sph_rhosum_inputs(const Parcel *p, real *in)
{
  in[0] = p->mass;
}

// A type's value is the kernel's height, or 0 if its density is not a sum.
FORMULA void sph_rhosum_finish(Parcel *p, const real *sums)
{
  p->field[FIELD_DENSITY] =
      choose(p->of_type[0] > REAL(0.0), p->mass * p->of_type[0] + sums[0], p->field[FIELD_DENSITY]);
}

FORMULA void flow_inputs(const Parcel *p, real *in)
{
  UNROLLED (k, 3) in[k] = p->field[FIELD_VELOCITY + k];
  in[SPH_MASS] = p->mass;
  in[SPH_DENSITY] = p->field[FIELD_DENSITY];
}

FORMULA void flow_finish(Parcel *p, const real *sums)
{
  UNROLLED (n, 2) p->field[FIELD_ENERGY_RATE + n] = p->field[FIELD_ENERGY_RATE + n] + sums[n];
}

// Tait's P = B ((density / rest)^7 - 1). A type's values are that rest, B and the speed of sound.
FORMULA void sph_taitwater_inputs(const Parcel *p, real *in)
{
  const real density = p->field[FIELD_DENSITY];
  const real ratio = density / p->of_type[0], cube = ratio * ratio * ratio;
  flow_inputs(p, in);
  in[SPH_PUSH] = p->of_type[1] * (cube * cube * ratio - REAL(1.0)) / (density * density);
  in[SPH_SOUND] = p->of_type[2];
}

// P = 0.4 density e / m. As in LAMMPS, the viscosity has the isothermal speed of sound.
FORMULA void sph_idealgas_inputs(const Parcel *p, real *in)
{
  const real sound_sq = REAL(0.4) * p->field[FIELD_ENERGY] / p->mass;
  flow_inputs(p, in);
  in[SPH_PUSH] = sound_sq / p->field[FIELD_DENSITY];
  in[SPH_SOUND] = sqrt(sound_sq);
}

#define sph_morris_inputs sph_taitwater_inputs
#define sph_taitwater_finish flow_finish
#define sph_idealgas_finish flow_finish
#define sph_morris_finish flow_finish

FORMULA void sph_heat_inputs(const Parcel *p, real *in)
{
  in[HEAT_MASS] = p->mass;
  in[HEAT_PER_DENSITY] = REAL(1.0) / p->field[FIELD_DENSITY];
  in[HEAT_ENERGY] = p->field[FIELD_ENERGY];
}

FORMULA void sph_heat_finish(Parcel *p, const real *sums)
{
  p->field[FIELD_ENERGY_RATE] = p->field[FIELD_ENERGY_RATE] + sums[0];
}
