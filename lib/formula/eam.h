// The embedded atom method (Daw and Baskes, Phys. Rev. B 29, 6443, 1984):
//   E_i = F(sum_j rho(r)) + 1/2 sum_j product(r) / r
// A first loop adds up the densities and embeds each atom. A second one has the slopes of F.

typedef struct {
  real at_i, at_j, product, embedding;    // first knots; the last is that of type i
  real scale;
  real per_step, last, per_density, last_density, most_density;
} eam_coeff;

// In these two, `alike` promises that both atoms have the same curve of density.
typedef struct {
  real at_i, at_j;
} Densities;

CURVE_FORMULA Densities eam_densities(real rsq, bool alike, eam_coeff c, Curves curves)
{
  const Place place = place_on_curve(rsq * rsqrt(rsq) * c.per_step, c.last);
  Densities found;
  found.at_i = on_curve(curves, c.at_i, place).value;
  found.at_j = alike ? found.at_i : on_curve(curves, c.at_j, place).value;
  return found;
}

// With `alike`, slope_i is the sum of both slopes.
CURVE_FORMULA PairTerm eam(real rsq, real slope_i, real slope_j, bool alike, eam_coeff c,
                           Curves curves)
{
  const real inv = rsqrt(rsq);
  const Place place = place_on_curve(rsq * inv * c.per_step, c.last);
  const Sloped product = on_curve(curves, c.product, place);
  real rise = slope_i * on_curve(curves, c.at_i, place).slope + product.slope * inv;
  if (!alike) rise = rise + slope_j * on_curve(curves, c.at_j, place).slope;
  const real energy = product.value * inv;
  PairTerm term;
  term.fpair = c.scale * (energy * inv - rise * c.per_step) * inv;
  term.energy = c.scale * energy;
  return term;
}

typedef struct {
  real energy, slope;
} Embedding;

// `c` is that of the atom's type with itself. Past the table, F goes on as a line.
CURVE_FORMULA Embedding eam_embedding(real density, eam_coeff c, Curves curves)
{
  const Sloped f =
      on_curve(curves, c.embedding, place_on_curve(density * c.per_density, c.last_density));
  Embedding found;
  found.slope = f.slope * c.per_density;
  found.energy = c.scale * (f.value + found.slope * fmax(density - c.most_density, REAL(0.0)));
  return found;
}
