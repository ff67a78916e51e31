#ifndef LMP_FUSE_TERM_ROWS_H
#define LMP_FUSE_TERM_ROWS_H

// How bonded styles describe themselves. Coefficients are the members of a formula's struct.

#include "fuse_bonded.h"
#include "terms.h"

namespace LAMMPS_NS {

inline FuseTermRows fuse_one_row(fuse::TermKind kind, std::vector<double> coefficients)
{
  return std::vector{FuseTermRow{kind, std::move(coefficients)}};
}

// E = k [1 + cos(n phi - shift)]
inline FuseTermRow fuse_wave_row(double k, int n, double cos_shift, double sin_shift)
{
  return {fuse::TermKind::torsion_wave, {k, k * cos_shift, k * sin_shift, 1.0 * n}};
}

// E = sum of series[n] cos(n phi), in powers of cos phi by Chebyshev's recurrence.
inline FuseTermRows fuse_cosine_series(const std::array<double, 7> &series)
{
  std::vector<double> powers(series.size());
  std::array<double, 7> before{0.0, 1.0}, now{1.0};
  for (const double weight : series) {
    std::array<double, 7> next{};
    for (std::size_t p = 0; p < powers.size(); p++) {
      powers[p] += weight * now[p];
      next[p] = (p ? 2.0 * now[p - 1] : 0.0) - before[p];
    }
    before = now;
    now = next;
  }
  return fuse_one_row(fuse::TermKind::torsion_powers, powers);
}

}    // namespace LAMMPS_NS

#endif
