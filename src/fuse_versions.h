#ifndef LMP_FUSE_VERSIONS_H
#define LMP_FUSE_VERSIONS_H

// All that differs between the versions of LAMMPS that FUSE supports. The choices go by date, and
// not by probing for members, so that a member that is renamed is an error and not a silent "no".
// The functions are templates only so that the other version's branch is never compiled.

#include "version.h"

// Its folder is there with or without that package.
#if __has_include("GRAPHICS/dump_image.h")
#include "GRAPHICS/dump_image.h"
#else
#include "dump_image.h"
#endif

#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>

namespace LAMMPS_NS {

// "4 Feb 2025" as 20250204, the form that the library interface reports.
constexpr int fuse_date_number(std::string_view date)
{
  const auto number = [](std::string_view digits) {
    int value = 0;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    return value;
  };
  const std::size_t gap = date.find(' ');
  const std::size_t month =
      std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(date.substr(gap + 1, 3)) / 3;
  return number(date.substr(date.rfind(' ') + 1)) * 10000 + static_cast<int>(month + 1) * 100 +
      number(date.substr(0, gap));
}

constexpr int FUSE_LAMMPS_DATE = fuse_date_number(LAMMPS_VERSION);
constexpr bool FUSE_SINCE_4JUL2026 = FUSE_LAMMPS_DATE >= 20260704;

// What lammps_version() returns. A snapshot of the development branch counts as one day later.
#ifdef LAMMPS_UPDATE
constexpr int FUSE_REPORTED_DATE =
    FUSE_LAMMPS_DATE + (FUSE_SINCE_4JUL2026 && std::string_view(LAMMPS_UPDATE) == "Development");
#else
constexpr int FUSE_REPORTED_DATE = FUSE_LAMMPS_DATE;
#endif

// FusedPair for eam/alloy and eam/fs, whose base class used to be virtual.
template <template <class...> class Fused, class Stock, class EAM>
using FuseOverEAM = std::conditional_t<FUSE_SINCE_4JUL2026, Fused<Stock>, Fused<Stock, EAM>>;

// The word of the variable command, such as "equal".
template <class Variables> std::string fuse_variable_style(const Variables &all, int index)
{
  if constexpr (FUSE_SINCE_4JUL2026)
    return all.get_style(index);
  else
    return Variables::varstyles[all.style[index]];
}

// Its first argument, such as the formula.
template <class Variables> const char *fuse_variable_text(const Variables &all, int index)
{
  if constexpr (FUSE_SINCE_4JUL2026)
    return all.variables[index].data[0];
  else
    return all.data[index][0];
}

// The keyword of fix langevin has become a fix of its own.
template <class Langevin> bool fuse_has_gjf(const Langevin &fix)
{
  if constexpr (FUSE_SINCE_4JUL2026)
    return false;
  else
    return fix.gjfflag;
}

// The keyword `store` of fix shake.
template <class Shake> bool fuse_stores_forces(const Shake &fix)
{
  if constexpr (FUSE_SINCE_4JUL2026)
    return fix.store_flag;
  else
    return false;
}

// The weight of DPD's noise between special neighbors. As part of a hybrid style, it used to ignore
// that part's own weights, `special_lj`.
template <class DPD> double fuse_noise_weight(const DPD &pair, const double *special_lj, int level)
{
  return FUSE_SINCE_4JUL2026 ? std::sqrt(special_lj[level]) : pair.special_sqrt[level];
}

// Tells dump image where wall m of fix wall/reflect is. `Wall` is FixWall.
template <class Wall, class Reflect> void fuse_show_wall(Reflect &fix, int m, double coordinate)
{
  if constexpr (FUSE_SINCE_4JUL2026)
    Wall::update_image_plane(m, fix.wallwhich[m], coordinate, fix.imgparms, fix.domain);
}

// The keyword `autobond` of dump image and dump movie, which borrows the pair style's list.
template <class Image> bool fuse_finds_bonds(const Image &dump)
{
  constexpr int AUTO = 2;
  return FUSE_SINCE_4JUL2026 && dump.bondflag == AUTO;
}

}    // namespace LAMMPS_NS

#endif
