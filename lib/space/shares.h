// Per-atom arithmetic between the sweeps of a force, in the dialect that host code and kernels share.

// One component of what terms read of an atom; see Force::Share.
SHARED double shared_value(double of_v, double of_a, double of_f, double v, double inverse_mass,
                           double f)
{
  return of_f != 0.0 ? of_f * f : of_v * v + of_a * inverse_mass * f;
}

// A charge's first or second moment along z. As in LAMMPS, only the first has it at its site.
SHARED double charge_moment(int order, double charge, double z, double to_site)
{
  return order == 1 ? charge * (z + to_site) : charge * z * z;
}
