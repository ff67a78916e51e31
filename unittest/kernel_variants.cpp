#include "kernel_variants.h"

#include <string_view>

using namespace fuse;
using namespace fuse::gpu;

namespace {

// The two lists of formula/potentials.h, with a side left out.
using Formula = std::tuple<const char *, int, bool>;
constexpr Formula VDWS[] = {{"lj_cut", 0, true},
                            {"lj_charmm", 2, false},
                            {"lj_charmmfsw", 4, false},
                            {"lj_class2", 0, false},
                            {"buck", 0, true},
                            {"lj_cut", 0, false},
                            {"", 0, true}};
constexpr Formula COULOMBS[] = {
    {"", 0, true},          {"coul_cut", 0, false},   {"coul_debye", 1, true},
    {"coul_long", 1, true}, {"coul_charmm", 2, true}, {"coul_dsf", 3, true}};
constexpr Formula ALONE[] = {{"born", 0, false},  {"lj_expand", 0, true}, {"morse", 0, false},
                             {"soft", 0, true},   {"yukawa", 1, false},   {"zbl", 1, true},
                             {"table", 0, false}, {"table", 0, true},     {"eam", 5, false},
                             {"eam", 5, true},    {"eam", 5, false},      {"eam", 5, true}};
constexpr Formula STARS[] = {{"sw", 0, true}, {"tersoff", 0, true}};

// Passes of four stages, which between them have every stage, with and without its sums.
std::vector<std::pair<StageKind, bool>> stages_of(int n)
{
  constexpr int KINDS = std::size(STAGE_TABLE);
  std::vector<std::pair<StageKind, bool>> stages;
  for (int k = 4 * n - 4; k < 4 * n && n > 0; k++)
    stages.emplace_back(static_cast<StageKind>(k % KINDS), k < KINDS);
  return stages;
}

// The periods are such that twelve variants meet each value of a switch, and most pairs.
Variant common_variant(int n, Shuffles shuffles)
{
  Variant variant;
  variant.precision = n % 2 ? Precision::Mixed : Precision::Double;
  variant.shuffles = n / 2 % 2 ? shuffles : Shuffles::None;
  variant.links = n % 5 >= 2;
  variant.uniform = n % 7 % 3 != 1;
  variant.sides = {VDWS[n % std::size(VDWS)], COULOMBS[n / 2 % std::size(COULOMBS)]};
  variant.lanes = 1 << n / 2 % 6;
  variant.tally = static_cast<Tally>(n % 5 % 4);
  variant.stages = stages_of(n);
  variant.watches = n % 8 > 2;
  variant.keeps_forces = n % 3 > 0;
  variant.sparse = n % 4 > 1;
  variant.order = 2 + n / 2 % 6;
  return variant;
}

// How many variants a file gets, and how the nth differs from the common one.
struct Plan {
  std::string_view file{};
  int count = 4;
  void (*adjust)(Variant &variant, int n) = nullptr;
};

constexpr Plan PLANS[] = {
    {"pair.cl", 24,
     [](Variant &variant, int n) {
       variant.block = 64 << n % 3;
       if (n >= 12) variant.sides = {ALONE[n - 12], COULOMBS[0]};
       variant.densities = n >= 22;
       if (variant.densities) variant.tally = n % 2 ? Tally::None : Tally::Global;
     }},
    {"pass.cl", 12},
    {"fluid.cl", 2 * std::size(FLUID_TABLE),
     [](Variant &variant, int n) { variant.loop = static_cast<FluidLoop>(n / 2); }},
    {"mesh.cl", 12},
    {"terms.cl", std::size(TERM_TABLE),
     [](Variant &variant, int n) {
       variant.precision = Precision::Double;
       variant.term = static_cast<TermKind>(n);
     }},
    {"stars.cl", 12,
     [](Variant &variant, int n) {
       variant.sides[VDW] = STARS[n / 2 % 2];
       variant.lanes = 1;
     }},
    {"star_answers.cl", 4, [](Variant &variant, int) { variant.lanes = 1; }}};

}    // namespace

std::vector<Variant> compiled_variants(Shuffles shuffles)
{
  std::vector<Variant> all;
  for (const auto &[path, text] : embedded_files()) {
    if (path.substr(path.rfind('.')) != ".cl") continue;
    const std::string file = path.substr(path.rfind('/') + 1);
    Plan plan;
    for (const Plan &own : PLANS)
      if (own.file == file) plan = own;
    for (int n = 0; n < plan.count; n++) {
      Variant &variant = all.emplace_back(common_variant(n, shuffles));
      variant.file = file;
      if (plan.adjust) plan.adjust(variant, n);
    }
  }
  return all;
}
