// Stillinger-Weber and Tersoff. Both have an entry for each three elements, and take the terms of a
// pair from the entry whose last two elements are alike.

#include "pair_manybody_fuse.h"

#include "atom.h"
#include "fuse_interaction.h"
#include "fuse_session.h"

#include <algorithm>

using namespace LAMMPS_NS;
using Members = std::vector<fuse::Coefficient>;

namespace {

template <class Stock> const auto &entry(const Stock &stock, int i, int j, int k)
{
  return stock.params[stock.elem3param[i][j][k]];
}

// Some files round the same number in two ways. Under mixed precision, their mean is as good.
bool differ(const Pair &style, std::initializer_list<std::pair<double, double>> pairs)
{
  const double rounding = FuseSession::of(style.lmp)->settings.precision == "mixed" ? 2e-7 : 1e-14;
  return std::any_of(pairs.begin(), pairs.end(), [=](const auto &two) {
    return std::abs(two.first - two.second) > rounding * std::abs(two.first);
  });
}

template <class Stock, class Test> bool for_any_three(const Stock &stock, Test test)
{
  const int n = stock.elem3param ? stock.nelements : 0;
  for (int three = 0; three < n * n * n; three++)
    if (test(three / n / n, three / n % n, three % n)) return true;
  return false;
}

// LAMMPS then takes whichever entry the IDs of the atoms, or their order in its list, lead to.
const char *const LOPSIDED = "its file has other values for the same atoms in another order";

// `reach` gives a pair's by precision.
template <class Stock, class OfPair, class OfTriple, class Reach>
fuse::Triplets triplets_of(const Stock &stock, OfPair of_pair, OfTriple of_triple, Reach reach)
{
  fuse::Triplets all;
  all.elements = stock.nelements;
  // No list has an atom that is mapped to NULL.
  for (int type = 1; type <= stock.atom->ntypes; type++)
    all.element_of_type.push_back(std::max(stock.map[type], 0));
  for_any_three(stock, [&](int i, int j, int k) {
    for (const fuse::Coefficient &member : of_triple(entry(stock, i, j, k), entry(stock, i, j, j)))
      all.triples.push_back(member);
    if (k) return false;
    for (const fuse::Coefficient &member : of_pair(entry(stock, i, j, j)))
      all.pairs.push_back(member);
    for (const fuse::Precision precision : {fuse::Precision::Mixed, fuse::Precision::Double})
      all.reach[static_cast<int>(precision)].push_back(std::max(reach(i, j, precision), 0.0));
    return false;
  });
  return all;
}

}    // namespace

std::string LAMMPS_NS::fuse_obstacle(const PairSW &stock)
{
  const bool lopsided = for_any_three(stock, [&](int i, int j, int k) {
    const auto &a = entry(stock, i, j, j), &b = entry(stock, j, i, i);
    const auto &c = entry(stock, i, j, k), &d = entry(stock, i, k, j);
    return differ(stock,
                  {{a.c5, b.c5},
                   {a.c6, b.c6},
                   {a.sigma, b.sigma},
                   {a.cut, b.cut},
                   {a.cutsq, b.cutsq},
                   {a.powerp, b.powerp},
                   {a.powerq, b.powerq}}) ||
        (!stock.skip_threebody_flag &&
         differ(stock,
                {{c.lambda_epsilon, d.lambda_epsilon},
                 {c.lambda_epsilon * c.costheta, d.lambda_epsilon * d.costheta}}));
  });
  return lopsided ? LOPSIDED : "";
}

void LAMMPS_NS::fuse_describe(const PairSW &stock, int, int, FuseInteraction &out)
{
  out.vdw = {"sw", stock.cutmax * stock.cutmax, 0.5 * stock.cutmax, {}, {}};
  if (out.triplets) return;
  double energy = 0.0;
  const auto of_pair = [&](const PairSW::Param &p) -> Members {
    const double strength = p.biga * p.epsilon;
    energy = std::max(energy, std::abs(strength));
    return {{std::sqrt(p.cutsq), 1, 0}, {p.cut, 1, 0},    {p.sigma, 1, 0},  {p.sigma_gamma, 1, 0},
            {strength * p.bigb, 0, 1},  {strength, 0, 1}, {p.powerp, 0, 0}, {p.powerq, 0, 0}};
  };
  const auto of_triple = [&](const PairSW::Param &p, const PairSW::Param &) -> Members {
    return {{stock.skip_threebody_flag ? 0.0 : p.lambda_epsilon, 0, 1}, {p.costheta, 0, 0}, {}, {}};
  };
  const auto reach = [&](int i, int j, fuse::Precision precision) {
    // Silicon's second shell lies where both exponentials are under 1e-11, and forces under 1e-8.
    const PairSW::Param &p = entry(stock, i, j, j);
    const double unfelt = std::min(p.sigma, p.sigma_gamma) / 25.0;
    return std::min(std::sqrt(p.cutsq),
                    p.cut - (precision == fuse::Precision::Mixed ? unfelt : 0.0));
  };
  out.triplets = triplets_of(stock, of_pair, of_triple, reach);
  if (energy > 0.0) out.triplets->energy = energy;
}

std::string LAMMPS_NS::fuse_obstacle(const PairTersoff &stock)
{
  if (for_any_three(stock, [&](int i, int j, int) { return entry(stock, i, j, j).powern <= 0.0; }))
    return "its file has a pair whose n is 0";
  const bool lopsided = for_any_three(stock, [&](int i, int j, int) {
    const auto &a = entry(stock, i, j, j), &b = entry(stock, j, i, i);
    return differ(stock, {{a.biga, b.biga}, {a.lam1, b.lam1}, {a.bigr, b.bigr}, {a.bigd, b.bigd}});
  });
  return lopsided ? LOPSIDED : "";
}

void LAMMPS_NS::fuse_describe(const PairTersoff &stock, int, int, FuseInteraction &out)
{
  using Param = PairTersoff::Param;
  out.vdw = {"tersoff", stock.cutmax * stock.cutmax, 0.5 * stock.cutmax, {}, {}};
  if (out.triplets) return;
  // It is added to every distance.
  const double shift = stock.shift_flag ? stock.shift : 0.0;
  const auto per_width = [](const Param &p) {
    return 0.5 / std::max(p.bigd, 1e-16 * p.bigr + 1e-30);
  };
  double energy = 0.0;
  const auto of_pair = [&](const Param &p) -> Members {
    energy = std::max(energy, std::abs(p.bigb) * std::exp(-p.lam2 * p.bigr));
    return {{p.bigr - shift, 1, 0},
            {per_width(p), -1, 0},
            {p.biga * std::exp(-p.lam1 * shift), 0, 1},
            {p.lam1, -1, 0},
            {p.bigb * std::exp(-p.lam2 * shift), 0, 1},
            {p.lam2, -1, 0},
            {p.powern, 0, 0},
            {-0.5 / p.powern, 0, 0}};
  };
  const auto of_triple = [&](const Param &p, const Param &pair) -> Members {
    const double widthsq = p.d != 0.0 ? p.d * p.d : 1.0;
    return {{p.bigr - shift, 1, 0},
            {per_width(p), -1, 0},
            {p.lam3, -1, 0},
            {1.0 * p.powermint, 0, 0},
            {p.gamma * pair.beta, 0, 0},
            {p.c * p.c / widthsq, 0, 0},
            {widthsq, 0, 0},
            {p.h, 0, 0}};
  };
  const auto reach = [&](int i, int k, fuse::Precision) {
    double longest = 0.0;
    for (int j = 0; j < stock.nelements; j++)
      longest = std::max(longest, entry(stock, i, j, k).cut);
    return longest - shift;
  };
  out.triplets = triplets_of(stock, of_pair, of_triple, reach);
  if (energy > 0.0) out.triplets->energy = energy;
}
