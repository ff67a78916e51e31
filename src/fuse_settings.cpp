#include "fuse_settings.h"

#include "choices.h"
#include "error.h"
#include "lammps.h"
#include "utils.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

struct Keyword {
  const char *name;
  std::string FuseSettings::*member;
  const char *choices;
};

constexpr Keyword KEYWORDS[] = {
    {"device", &FuseSettings::device, "auto cpu cuda hip opencl kokkos"},
    {"precision", &FuseSettings::precision, "mixed double"},
    {"strict", &FuseSettings::strict, "no yes"},
    {"tune", &FuseSettings::tune, "on off"},
    {"split", &FuseSettings::split, "auto on off"},
    {"lanes", &FuseSettings::lanes, "auto 1 2 4 8 16 32"},
    {"block", &FuseSettings::block, "auto 64 128 256"},
    {"reduce", &FuseSettings::reduce, "auto shuffle shared"},
    {"simd", &FuseSettings::simd, "auto avx2 sse4 scalar"},
    {"cells", &FuseSettings::cells, "auto dense sparse"},
    {"merge", &FuseSettings::merge, "on off"},
    {"poison", &FuseSettings::poison, "off on"}};

const Keyword *find_keyword(const std::string &name)
{
  return std::find_if(std::begin(KEYWORDS), std::end(KEYWORDS),
                      [&](const Keyword &known) { return name == known.name; });
}

// LAMMPS takes any of its words for true and false wherever it takes one.
std::string spelled_as_listed(const std::string &word, const std::string &choices)
{
  const bool yes = word == "yes" || word == "on" || word == "true" || word == "1";
  const bool no = word == "no" || word == "off" || word == "false" || word == "0";
  if (choices == "no yes" && (yes || no)) return yes ? "yes" : "no";
  if ((choices == "on off" || choices == "off on" || choices == "auto on off") && (yes || no))
    return yes ? "on" : "off";
  return word;
}

}    // namespace

std::string &FuseSettings::at(const std::string &keyword)
{
  return this->*find_keyword(keyword)->member;
}

std::vector<std::string> FuseSettings::values_of(const std::string &keyword)
{
  return utils::split_words(find_keyword(keyword)->choices);
}

fuse::Choices FuseSettings::choices() const
{
  using fuse::CellLayout, fuse::Reduction;
  return {lanes == "auto" ? 0 : std::stoi(lanes), block == "auto" ? 0 : std::stoi(block),
          reduce == "auto"         ? Reduction::Auto
              : reduce == "shared" ? Reduction::Shared
                                   : Reduction::Shuffle,
          cells == "auto"        ? CellLayout::Auto
              : cells == "dense" ? CellLayout::Dense
                                 : CellLayout::Sparse};
}

void FuseSettings::parse(const std::vector<std::string> &words, const std::string &origin,
                         LAMMPS *lmp)
{
  FuseSettings changed = *this;
  for (std::size_t n = 0; n < words.size(); n += 2) {
    if (words[n] == "check") {
      constexpr std::size_t MOST_DIGITS = 9;
      const std::string value = n + 1 < words.size() ? words[n + 1] : "";
      if (!utils::strmatch(value, "^[0-9]+$") || value.size() > MOST_DIGITS)
        lmp->error->all(FLERR, "Keyword check in {} needs a number of steps, or 0 for never",
                        origin);
      changed.check = std::stoi(value);
      continue;
    }
    const Keyword *keyword = find_keyword(words[n]);
    if (keyword == std::end(KEYWORDS)) {
      std::string names;
      for (const Keyword &known : KEYWORDS) names += std::string(" ") + known.name;
      lmp->error->all(FLERR, "Unknown keyword '{}' in {}; the keywords are:{} check", words[n],
                      origin, names);
    }
    if (n + 1 == words.size())
      lmp->error->all(FLERR, "Keyword {} in {} needs a value; the choices are: {}", keyword->name,
                      origin, keyword->choices);
    const std::string value = spelled_as_listed(words[n + 1], keyword->choices);
    const std::vector<std::string> choices = utils::split_words(keyword->choices);
    if (std::find(choices.begin(), choices.end(), value) == choices.end())
      lmp->error->all(FLERR, "Unknown {} '{}' in {}; the choices are: {}", keyword->name, value,
                      origin, keyword->choices);
    changed.*keyword->member = value;
  }
  *this = changed;
}
