#ifndef LMP_FUSE_INTERACTION_H
#define LMP_FUSE_INTERACTION_H

// How pair styles describe themselves, from parts that several of them have. Coefficients are the
// members of a formula's struct, each with its powers of length and energy.

#include "fuse_terms.h"
#include "potential.h"

#include <array>
#include <cmath>
#include <map>
#include <optional>

namespace LAMMPS_NS {

struct FuseInteraction {
  double strength;    // of two of the engine's unit charges
  fuse::PairEntry vdw{}, coulomb{};
  double self_energy = 0.0;    // of a charge, over its square and `strength`
  std::optional<FuseWater> water{};
  bool weighs_special_bonds = true;    // if not, they only exclude
  // These stand from one pair of types to the next.
  std::optional<fuse::Triplets> triplets{};
  fuse::Fluid fluid{};
  fuse::Curves curves{};
  std::map<const void *, std::size_t> known_curves{};

  // The first knot of a curve, as a coefficient. It is added if its `source` is new.
  using Knot = std::array<double, 4>;
  template <class Knots>
  fuse::Coefficient curve(const void *source, int steps, int length_power, int energy_power,
                          Knots knot)
  {
    const auto [at, is_new] = known_curves.try_emplace(source, curves.size() / 4);
    for (int n = 0; n < steps && is_new; n++)
      for (const double value : knot(n)) curves.push_back({value, length_power, energy_power});
    return {static_cast<double>(at->second), 0, 0};
  }

  template <class Stock> void set_lj_cut(const Stock &stock, int i, int j, double cutsq)
  {
    vdw = {"lj_cut",
           cutsq,
           lj_size(stock, i, j),
           {{stock.lj1[i][j], 12, 1}, {stock.lj2[i][j], 6, 1}, {stock.offset[i][j], 0, 1}},
           {}};
  }
  template <class Stock> void set_lj_charmm(const Stock &stock, int i, int j)
  {
    vdw = {"lj_charmm",
           stock.cut_ljsq,
           lj_size(stock, i, j),
           {{stock.lj1[i][j], 12, 1}, {stock.lj2[i][j], 6, 1}},
           fading(stock.cut_lj_innersq, stock.cut_ljsq)};
  }

  template <class Stock> void set_buck(const Stock &stock, int i, int j, double cutsq)
  {
    const bool acts = stock.a[i][j] != 0.0 || stock.c[i][j] != 0.0;
    vdw = {"buck",
           cutsq,
           acts ? wall_size(stock, i, j) : 0.0,
           {{stock.a[i][j], 0, 1},
            {stock.rhoinv[i][j], -1, 0},
            {stock.c[i][j], 6, 1},
            {stock.offset[i][j], 0, 1}},
           {}};
  }

  // An SPH style, and the values of one of its types.
  void set_particles(const char *name, double cutoff, std::vector<fuse::Coefficient> members)
  {
    vdw = {name, cutoff * cutoff, cutoff, std::move(members), {}};
    weighs_special_bonds = false;
  }

  void set_type(int type, const std::vector<fuse::Coefficient> &values)
  {
    std::copy(values.begin(), values.end(),
              &fluid.by_type[(type - std::size_t{1}) * fuse::TYPE_VALUES]);
  }

  void set_coulomb(const char *formula, double cutsq, std::vector<fuse::Coefficient> shared = {},
                   double scale = 1.0)
  {
    coulomb = {formula, cutsq, std::sqrt(cutsq), {{scale * strength, 1, 1}}, std::move(shared)};
  }
  template <class Stock> void set_coul_long(const Stock &stock, double scale = 1.0)
  {
    set_coulomb("coul_long", stock.cut_coulsq, {{stock.g_ewald, -1, 0}}, scale);
    limit_screening(stock.g_ewald);
  }
  void limit_screening(double g)
  {
    coulomb.suits_float = g * coulomb.size <= fuse::EWALD_FIT_RANGE;
  }

  template <class Stock> static double lj_size(const Stock &stock, int i, int j)
  {
    return stock.epsilon[i][j] != 0.0 ? std::abs(stock.sigma[i][j]) : 0.0;
  }
  // An exponential wall is about as steep as that of Lennard-Jones atoms twelve times its rho.
  template <class Stock> static double wall_size(const Stock &stock, int i, int j)
  {
    return std::min(12.0 * stock.rho[i][j], std::sqrt(stock.cutsq[i][j]));
  }
  // The arguments of charmm_switch.
  static std::vector<fuse::Coefficient> fading(double innersq, double cutsq)
  {
    return {{innersq, 2, 0}, {1.0 / (cutsq - innersq), -2, 0}};
  }
};

}    // namespace LAMMPS_NS

#endif
