#include "kernel_variants.h"

#include <filesystem>

using namespace fuse;
using namespace fuse::gpu;

std::vector<Variant> compiled_variants(Shuffles shuffles)
{
  // Passes of four stages, which between them have every stage, with and without its sums.
  const auto stages_of = [](int n) {
    std::vector<std::pair<StageKind, bool>> stages;
    for (int k = 4 * n - 4; k < 4 * n && n > 0; k++)
      stages.emplace_back(static_cast<StageKind>(k % std::size(STAGE_TABLE)),
                          k < static_cast<int>(std::size(STAGE_TABLE)));
    return stages;
  };
  // The two lists of formula/potentials.h, with a side left out.
  using Sides = std::vector<std::tuple<std::string, int, bool>>;
  const Sides vdw{{"lj_cut", 0, true},
                  {"lj_charmm", 2, false},
                  {"lj_charmmfsw", 4, false},
                  {"lj_class2", 0, false},
                  {"buck", 0, true},
                  {"lj_cut", 0, false},
                  {"", 0, true}};
  const Sides alone{{"born", 0, false},  {"lj_expand", 0, true}, {"morse", 0, false},
                    {"soft", 0, true},   {"yukawa", 1, false},   {"zbl", 1, true},
                    {"table", 0, false}, {"table", 0, true},     {"eam", 5, false},
                    {"eam", 5, true},    {"eam", 5, false},      {"eam", 5, true}};
  const Sides stars{{"sw", 0, true}, {"tersoff", 0, true}};
  const Sides coulomb{{"", 0, true},          {"coul_cut", 0, false},   {"coul_debye", 1, true},
                      {"coul_long", 1, true}, {"coul_charmm", 2, true}, {"coul_dsf", 3, true}};
  std::vector<Variant> all;
  for (const auto &[path, text] : embedded_files()) {
    if (std::filesystem::path(path).extension() != ".cl") continue;
    // The periods are such that twelve variants meet each value of a switch, and most pairs.
    const std::string file = std::filesystem::path(path).filename();
    const bool of_terms = file == "terms.cl", has_stages = file == "pair.cl" || file == "pass.cl";
    const int variants = of_terms ? static_cast<int>(std::size(TERM_TABLE))
        : file == "pair.cl"       ? 24
        : has_stages || file == "mesh.cl" || file == "stars.cl" ? 12
                                                                : 4;
    for (int n = 0; n < variants; n++) {
      Variant variant{file,
                      n % 2 && !of_terms ? Precision::Mixed : Precision::Double,
                      n / 2 % 2 ? shuffles : Shuffles::None,
                      n % 5 >= 2,
                      n % 7 % 3 != 1,
                      {vdw[n % vdw.size()], coulomb[n / 2 % coulomb.size()]},
                      1 << n / 2 % 6,
                      static_cast<Tally>(n % 5 % 4),
                      stages_of(n),
                      n % 8 > 2,
                      n % 3 > 0,
                      n % 4 > 1,
                      static_cast<TermKind>(n),
                      2 + n / 2 % 6};
      if (n >= 12 && !of_terms) variant.sides = {alone[n - 12], coulomb[0]};
      variant.densities = n >= 22;
      if (variant.densities) variant.tally = n % 2 ? Tally::None : Tally::Global;
      if (file == "stars.cl") variant.sides[VDW] = stars[n / 2 % 2];
      if (file.rfind("star", 0) == 0) variant.lanes = 1;
      all.push_back(variant);
    }
  }
  return all;
}
