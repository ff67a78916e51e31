// Vectors of three reals.

FORMULA real dot3(const real *a, const real *b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

FORMULA void cross3(const real *a, const real *b, real *out)
{
  UNROLLED (k, 3) out[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

FORMULA void subtract3(const real *a, const real *b, real *out)
{
  UNROLLED (k, 3) out[k] = a[k] - b[k];
}

// out = m in, for an upper triangular matrix stored as xx yy zz yz xz xy.
FORMULA void times_triangle(const real *m, const real *in, real *out)
{
  out[0] = m[0] * in[0] + m[5] * in[1] + m[4] * in[2];
  out[1] = m[1] * in[1] + m[3] * in[2];
  out[2] = m[2] * in[2];
}

// v += gradient x. In a deforming box, a periodic image has another velocity. So a loop takes the
// flow at a particle away from its input, and adds the flow between two particles to their pair.
FORMULA void add_flow(const real *gradient, const real *x, real *v)
{
  real flow[3];
  times_triangle(gradient, x, flow);
  UNROLLED (k, 3) v[k] = v[k] + flow[k];
}
