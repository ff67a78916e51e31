#ifndef LMP_FUSE_SETTINGS_H
#define LMP_FUSE_SETTINGS_H

#include <string>
#include <vector>

namespace LAMMPS_NS {

class LAMMPS;

// What the fuse command and FUSE_OPTIONS set. Each value is one of its keyword's listed words.
struct FuseSettings {
  std::string device = "auto", precision = "mixed", strict = "no", tune = "on";
  std::string lanes = "auto", reduce = "auto", simd = "auto", cells = "auto";
  std::string split = "auto", merge = "on", poison = "off";

  // Applies all of the words or, with a LAMMPS error that names `origin`, none.
  void parse(const std::vector<std::string> &words, const std::string &origin, LAMMPS *lmp);

  // The settings that an engine is made from.
  std::string engine_key() const
  {
    return device + ' ' + tune + ' ' + lanes + ' ' + reduce + ' ' + simd + ' ' + cells;
  }
};

}    // namespace LAMMPS_NS

#endif
