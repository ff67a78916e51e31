// FUSE's formulas with no LAMMPS and no engine, under OpenMP or OpenACC:
//
//   g++ -O2 -std=c++17 -fopenacc -I ../../lib launcher.cpp -o launcher      (or -fopenmp)
//   ./launcher lj  EDGE CUTOFF EPSILON SIGMA                      < particles
//   ./launcher sph EDGE CUTOFF MASS REST_DENSITY SOUND VISCOSITY  < particles
//
// It reads x y z vx vy vz for each particle in a periodic cube, and prints fx fy fz and then the
// energy (lj) or the density (sph). Every particle meets every other.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

// The dialect, for plain doubles.
using real = double;
using uint64 = std::uint64_t;
#ifdef _OPENACC
#define FORMULA _Pragma("acc routine seq") static inline
#define IN_PARALLEL _Pragma("acc parallel loop copy(all[0:count])")
constexpr const char *MODEL = "OpenACC";
#else
#define FORMULA static inline
#define IN_PARALLEL _Pragma("omp parallel for")
constexpr const char *MODEL = "OpenMP";
#endif
#define SHARED FORMULA
#define REAL(value) (value)
#define UNROLLED(n, count) for (int n = 0; n < (count); n++)
#define choose(condition, yes, no) ((condition) ? (yes) : (no))
#define rsqrt(value) (1.0 / sqrt(value))
#define cospi(value) cos((value) * M_PI)

#include "formula/pair_term.h"
#include "formula/vectors.h"
#include "space/fields.h"
#include "space/rows.h"

#include "formula/fluid_pairs.h"
#include "formula/fluid_particles.h"
#include "formula/lj_cut.h"

namespace {

struct Body {
  real x[3], f[3], result, inputs[MOST_INPUTS];
  Parcel parcel;
};

struct Box {
  real edge, cutoff;
};

// Returns whether two particles meet.
FORMULA bool meet(const Body *a, const Body *b, Box box, Meeting *m)
{
  UNROLLED (k, 3) {
    m->delta[k] = a->x[k] - b->x[k];
    m->delta[k] -= box.edge * rint(m->delta[k] / box.edge);
    m->dv[k] = a->inputs[k] - b->inputs[k];
  }
  m->rsq = dot3(m->delta, m->delta);
  return a != b && m->rsq < box.cutoff * box.cutoff;
}

void lennard_jones(Body *all, int count, Box box, real epsilon, real sigma)
{
  const lj_cut_coeff c{48.0 * epsilon * std::pow(sigma, 12), 24.0 * epsilon * std::pow(sigma, 6),
                       0.0};
  IN_PARALLEL
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) {
      Meeting m{};
      if (!meet(all + i, all + j, box, &m)) continue;
      const PairTerm term = lj_cut(m.rsq, c);
      UNROLLED (k, 3) all[i].f[k] += term.fpair * m.delta[k];
      all[i].result += 0.5 * term.energy;
    }
}

// The constants are the kernels' normalizations in three dimensions.
void water(Body *all, int count, Box box, real mass, real rest, real sound, real viscosity)
{
  const real h = box.cutoff;
  const quadric_coeff kernel{1.0 / (h * h), 3465.0 / (512.0 * M_PI * h * h * h)};
  IN_PARALLEL
  for (int i = 0; i < count; i++) {
    real sum = 0.0;
    for (int j = 0; j < count; j++) {
      Meeting m{};
      FluidTerm term{};
      if (meet(all + i, all + j, box, &m)) quadric(m, &mass, &mass, kernel, &term);
      sum += term.at_i[0];
    }
    Parcel *const p = &all[i].parcel;
    p->mass = mass;
    p->of_type[0] = kernel.height;
    sph_rhosum_finish(p, &sum);
    all[i].result = p->field[FIELD_DENSITY];
  }

  IN_PARALLEL
  for (int i = 0; i < count; i++) {
    Parcel *const p = &all[i].parcel;
    p->of_type[0] = rest;
    p->of_type[1] = rest * sound * sound / 7.0;
    p->of_type[2] = sound;
    sph_taitwater_inputs(p, all[i].inputs);
  }

  const monaghan_coeff c{h, -78.75 / (M_PI * std::pow(h, 7)), viscosity * h, 0.01 * h * h};
  IN_PARALLEL
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) {
      Meeting m{};
      FluidTerm term{};
      if (meet(all + i, all + j, box, &m)) monaghan(m, all[i].inputs, all[j].inputs, c, &term);
      UNROLLED (k, 3) all[i].f[k] += term.fpair * m.delta[k];
    }
}

}    // namespace

int main(int argc, char **argv)
{
  const std::string style = argc > 1 ? argv[1] : "";
  std::vector<real> given;
  for (int n = 2; n < argc; n++) given.push_back(std::strtod(argv[n], nullptr));
  const std::vector<real> numbers{std::istream_iterator<real>(std::cin), {}};
  if (given.size() != (style == "lj" ? 4U : 6U) || (style != "lj" && style != "sph") ||
      !(given[1] > 0.0 && given[0] >= 2.0 * given[1]) || !std::cin.eof() || numbers.size() % 6) {
    std::cerr
        << "usage: launcher lj EDGE CUTOFF EPSILON SIGMA, or launcher sph EDGE CUTOFF MASS "
           "REST_DENSITY SOUND VISCOSITY\n"
           "The edge is at least two cutoffs, and the input has six numbers for each particle.\n";
    return 2;
  }

  std::vector<Body> all(numbers.size() / 6);
  for (std::size_t i = 0; i < all.size(); i++)
    UNROLLED (k, 3) {
      all[i].x[k] = numbers[6 * i + k];
      all[i].parcel.field[FIELD_VELOCITY + k] = numbers[6 * i + 3 + k];
    }
  const int count = static_cast<int>(all.size());
  if (style == "lj")
    lennard_jones(all.data(), count, {given[0], given[1]}, given[2], given[3]);
  else
    water(all.data(), count, {given[0], given[1]}, given[2], given[3], given[4], given[5]);

  std::printf("# %s\n", MODEL);
  for (const Body &body : all)
    std::printf("%.17g %.17g %.17g %.17g\n", body.f[0], body.f[1], body.f[2], body.result);
}
