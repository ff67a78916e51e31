// The box as the engine sees it, in the dialect that host code and kernels share.

typedef struct {
  double lo[3], hi[3];
  double h[6], h_inv[6];    // edge matrix and its inverse: xx yy zz yz xz xy, as in LAMMPS
  // An atom of group `flow_group` that is wrapped gains the velocity of the image it comes from.
  double h_rate[6];
  int flow_group, unused;
  int wraps[3];    // the engine, not a layer of ghosts, makes this axis periodic
  int tilted;
} Frame;

// A neighbor is seen in one of 27 periodic images. Image 0 is the atom itself.
#define FUSE_IMAGES 27
// Each axis has this many bits in an atom's packed count of boundary crossings.
#define FUSE_CROSSING_BITS 21

SHARED int image_code(int a, int b, int c)
{
  return (a < 0 ? 2 : a) + 3 * (b < 0 ? 2 : b) + 9 * (c < 0 ? 2 : c);
}

SHARED void to_fraction(const Frame *frame, const double *x, double *s)
{
  const double dx = x[0] - frame->lo[0], dy = x[1] - frame->lo[1], dz = x[2] - frame->lo[2];
  s[0] = frame->h_inv[0] * dx + frame->h_inv[5] * dy + frame->h_inv[4] * dz;
  s[1] = frame->h_inv[1] * dy + frame->h_inv[3] * dz;
  s[2] = frame->h_inv[2] * dz;
}

// x += m count, for the edge matrix or its rate of change.
SHARED void add_edges(const double *m, const int *count, double *x)
{
  x[0] += m[0] * count[0] + m[5] * count[1] + m[4] * count[2];
  x[1] += m[1] * count[1] + m[3] * count[2];
  x[2] += m[2] * count[2];
}

SHARED void image_shift(const Frame *frame, int code, double *shift)
{
  int steps[3];
  for (int k = 0; k < 3; k++, code /= 3) {
    steps[k] = code % 3 == 2 ? -1 : code % 3;
    shift[k] = 0.0;
  }
  add_edges(frame->h, steps, shift);
}

SHARED int64 pack_crossings(const int *back)
{
  int64 packed = 0;
  for (int k = 0; k < 3; k++) packed -= back[k] * ((int64) 1 << (k * FUSE_CROSSING_BITS));
  return packed;
}

// The bin of a fraction. Rounding can leave an atom just outside, and it goes to the end bin.
SHARED int bin_of(double fraction, int bins)
{
  const double at = fraction * bins;
  return at >= bins ? bins - 1 : at > 0.0 ? (int) at : 0;
}

// Brings x back by at most one period on each wrapped axis, with the tests that LAMMPS makes, and
// sets `back` to the periods added. Returns 0, and leaves x alone, for an atom that would still be
// outside or is not a number: what happens to those is for LAMMPS to say.
SHARED int wrap_into_box(const Frame *frame, double *x, int *back)
{
  double s[3] = {x[0], x[1], x[2]};
  if (frame->tilted) to_fraction(frame, x, s);
  back[0] = back[1] = back[2] = 0;
  for (int k = 0; k < 3; k++) {
    const double lo = frame->tilted ? 0.0 : frame->lo[k], hi = frame->tilted ? 1.0 : frame->hi[k];
    const double period = frame->tilted ? 1.0 : frame->h[k];
    if (frame->wraps[k] && s[k] < lo) {
      s[k] += period;
      back[k]++;
    }
    if (frame->wraps[k] && s[k] >= hi) {
      s[k] = s[k] - period < lo ? lo : s[k] - period;
      back[k]--;
    }
    if (!(s[k] >= lo && s[k] < hi)) return 0;
  }
  if (frame->tilted)
    add_edges(frame->h, back, x);
  else
    for (int k = 0; k < 3; k++) x[k] = s[k];
  return 1;
}

// Mixed precision holds a coordinate as a whole number of quanta, modulo 2^32. The difference of
// two nearby atoms is then exact, however large the box. Adding this constant rounds a double to
// a whole number and leaves that number in the low bits of its mantissa.
#define FUSE_ROUNDER 6755399441055744.0
