#include "space.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace fuse {

Frame make_frame(const Vec3 &lo, const Vec3 &hi, const Vec3 &tilt)
{
  Frame frame{};
  for (int k = 0; k < 3; k++) {
    frame.lo[k] = lo[k];
    frame.hi[k] = hi[k];
    frame.h[k] = hi[k] - lo[k];
    frame.h[3 + k] = tilt[k];
    frame.h_inv[k] = 1.0 / frame.h[k];
    if (tilt[k] != 0.0) frame.tilted = 1;
  }
  double *inv = frame.h_inv;
  inv[3] = -tilt[0] * inv[1] * inv[2];
  inv[5] = -tilt[2] * inv[0] * inv[1];
  inv[4] = -(tilt[1] * inv[2] + tilt[2] * inv[3]) * inv[0];
  return frame;
}

Frame part_of(const Frame &whole, const Vec3 &from, const Vec3 &to)
{
  const double *h = whole.h;
  const Vec3 size{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  const Vec3 lo{whole.lo[0] + h[0] * from[0] + h[5] * from[1] + h[4] * from[2],
                whole.lo[1] + h[1] * from[1] + h[3] * from[2], whole.lo[2] + h[2] * from[2]};
  Frame part =
      make_frame(lo, {lo[0] + h[0] * size[0], lo[1] + h[1] * size[1], lo[2] + h[2] * size[2]},
                 {h[3] * size[2], h[4] * size[2], h[5] * size[1]});
  // An axis that is whole keeps its period to the last bit.
  for (int k = 0; k < 3; k++) {
    part.wraps[k] = whole.wraps[k] && from[k] == 0.0 && to[k] == 1.0;
    if (part.wraps[k]) part.h[k] = h[k];
  }
  return part;
}

Frame bounding_frame(const double *x, int count, double margin)
{
  Vec3 lo{}, hi{};
  for (int k = 0; k < 3 && count > 0; k++) lo[k] = hi[k] = x[k];
  for (const double *at = x; at < x + 3 * static_cast<int64>(count); at += 3)
    for (int k = 0; k < 3; k++) {
      lo[k] = std::min(lo[k], at[k]);
      hi[k] = std::max(hi[k], at[k]);
    }
  for (int k = 0; k < 3; k++) hi[k] += std::max(margin, 1e-12 * std::abs(hi[k]));
  return make_frame(lo, hi, {});
}

double edge_length(const Frame &frame, int axis)
{
  const double *h = frame.h;
  return axis == 0 ? h[0] : axis == 1 ? std::hypot(h[1], h[5]) : std::hypot(h[2], h[3], h[4]);
}

double thickness(const Frame &frame, int axis)
{
  const double *inv = frame.h_inv;
  if (axis == 0) return 1.0 / std::hypot(inv[0], inv[5], inv[4]);
  return axis == 1 ? 1.0 / std::hypot(inv[1], inv[3]) : frame.h[2];
}

bool images_suffice(const Frame &frame, double reach)
{
  // Past this ratio of edge to thickness, a search would compare atoms so far apart that their
  // fixed-point difference could wrap.
  constexpr double MAX_SKEW = 4.0;
  for (int k = 0; k < 3; k++) {
    const double across = thickness(frame, k);
    if (frame.wraps[k] && !(across > reach * SEARCH_MARGIN * SEARCH_MARGIN)) return false;
    if (!(edge_length(frame, k) <= MAX_SKEW * across)) return false;
  }
  return true;
}

double sorting_reach(double reach, const Frame &frame, int atoms)
{
  return reach > 0.0 ? reach
                     : 3.0 * std::cbrt(frame.h[0] * frame.h[1] * frame.h[2] / (atoms + 1.0));
}

bool holds_all(const Frame &frame, const double *x, int count, double reach)
{
  Vec3 slack{};
  for (int k = 0; k < 3; k++) slack[k] = 0.1 * (SEARCH_MARGIN - 1.0) * reach / thickness(frame, k);
  bool inside = true;
  for (const double *at = x; at < x + 3 * static_cast<int64>(count); at += 3) {
    double s[3];
    to_fraction(&frame, at, s);
    for (int k = 0; k < 3; k++) inside &= s[k] >= -slack[k] && s[k] <= 1.0 + slack[k];
  }
  return inside;
}

void image_shifts(const Frame &frame, double, double (*shifts)[3])
{
  for (int code = 0; code < FUSE_IMAGES; code++) image_shift(&frame, code, shifts[code]);
}

void image_shifts(const Frame &frame, double quantum, std::int32_t (*shifts)[3])
{
  double exact[FUSE_IMAGES][3];
  image_shifts(frame, quantum, exact);
  for (int code = 0; code < FUSE_IMAGES; code++)
    for (int k = 0; k < 3; k++) {
      const double rounded = exact[code][k] / quantum + FUSE_ROUNDER;
      std::int64_t bits;
      std::memcpy(&bits, &rounded, sizeof bits);
      shifts[code][k] = static_cast<std::int32_t>(bits);
    }
}

int opposite_image(int code)
{
  const auto negated = [](int digit) { return (3 - digit) % 3; };
  return negated(code % 3) + 3 * negated(code / 3 % 3) + 9 * negated(code / 9);
}

std::array<int, 3> unpack_crossings(int64 packed)
{
  constexpr int64 RANGE = int64{1} << FUSE_CROSSING_BITS;
  std::array<int, 3> counts{};
  for (int &count : counts) {
    count = static_cast<int>(((packed + RANGE / 2) & (RANGE - 1)) - RANGE / 2);
    packed = (packed - count) / RANGE;
  }
  return counts;
}

}    // namespace fuse
