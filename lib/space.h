#ifndef FUSE_SPACE_H
#define FUSE_SPACE_H

#include <array>
#include <cstdint>
#include <vector>

namespace fuse {

using int64 = std::int64_t;
using uint64 = std::uint64_t;
using Vec3 = std::array<double, 3>;

#define SHARED inline
#define GLOBAL
#include "space/access.h"
#include "space/fields.h"
#include "space/frame.h"
#include "space/pair_filter.h"
#include "space/rows.h"
#include "space/shares.h"
#undef GLOBAL
#undef SHARED

// `tilt` is yz, xz, xy. No axis wraps until the caller says so.
Frame make_frame(const Vec3 &lo, const Vec3 &hi, const Vec3 &tilt);

// The part of a frame between two corners, given as fractions.
Frame part_of(const Frame &whole, const Vec3 &from, const Vec3 &to);

// An upright frame around `count` positions.
Frame bounding_frame(const double *x, int count, double margin);

double edge_length(const Frame &frame, int axis);
// The distance between the two faces that an axis joins.
double thickness(const Frame &frame, int axis);

// Whether lists of this reach can do without ghosts: the nearest images are enough, and the tilt
// is moderate.
bool images_suffice(const Frame &frame, double reach);

// The reach or, if that is 0, a distance that still sorts the atoms for the cache's sake.
double sorting_reach(double reach, const Frame &frame, int atoms);

bool holds_all(const Frame &frame, const double *x, int count, double reach);

// The displacement of each image, as doubles or in fixed point.
void image_shifts(const Frame &frame, double quantum, double (*shifts)[3]);
void image_shifts(const Frame &frame, double quantum, std::int32_t (*shifts)[3]);

int opposite_image(int code);
std::array<int, 3> unpack_crossings(int64 packed);

// Special neighbors and exclusion rules, by host index. With neither, `atoms` is empty.
struct Links {
  std::vector<AtomLinks> atoms;
  std::vector<int64> specials;
  PairRules rules{};
  bool has_rules = false;
};

// A search goes this much further than its reach, to cover rounding in the bins.
constexpr double SEARCH_MARGIN = 1.0 + 1e-5;

}    // namespace fuse

#endif
