#ifndef LMP_FUSE_SETTINGS_H
#define LMP_FUSE_SETTINGS_H

#include <string>
#include <vector>

namespace fuse {
struct Choices;
}

namespace LAMMPS_NS {

class LAMMPS;

// What the fuse command and FUSE_OPTIONS set. Each string is one of its keyword's listed words.
struct FuseSettings {
  std::string device = "auto", precision = "mixed", strict = "no", tune = "on";
  std::string lanes = "auto", block = "auto", reduce = "auto", simd = "auto", cells = "auto";
  std::string split = "auto", merge = "on", poison = "off";
  int check = 0;

  // Applies all of the words or, with a LAMMPS error that names `origin`, none.
  void parse(const std::vector<std::string> &words, const std::string &origin, LAMMPS *lmp);

  // The keyword must be one of ours.
  std::string &at(const std::string &keyword);
  static std::vector<std::string> values_of(const std::string &keyword);
  fuse::Choices choices() const;
  // The settings that an engine is made from.
  std::string engine_key() const
  {
    return device + ' ' + lanes + ' ' + block + ' ' + reduce + ' ' + simd + ' ' + cells;
  }
};

}    // namespace LAMMPS_NS

#endif
