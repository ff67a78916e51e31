// PPPM between the transforms. Meshes are in the layout of a real transform in place.

#include "gpu/kernels/aux_macros.h"
#include "gpu/kernels/troubles.h"
#include "space/mesh.h"

#define CHARGE_PARAMETERS                                                           \
  const Sizes sizes, const MeshShape mesh, const int on_sites,                      \
      GLOBAL const pair_real *RESTRICT spline, GLOBAL const double *RESTRICT state, \
      GLOBAL const double *RESTRICT offsets, GLOBAL const pair_real *RESTRICT charges

SHARED pair_real weight_at(GLOBAL const pair_real *spline, pair_real place, int point)
{
  pair_real sum = 0;
  UNROLLED (p, ORDER) sum = sum * place + spline[(ORDER - 1 - p) * (FUSE_MOST_ORDER + 1) + point];
  return sum;
}

// An atom's stencil: where each of its rows starts, as the sum of two parts, and their weights.
typedef struct {
  int first_x, sane;
  pair_real place_x, weight[2][ORDER];
  int64 start[2][ORDER];
} Stencil;

SHARED Stencil stencil_of(const Sizes sizes, const MeshShape *mesh, int on_sites,
                          GLOBAL const pair_real *spline, GLOBAL const double *state,
                          GLOBAL const double *offsets, int i)
{
  double x[3], place[3];
  int first[3];
  UNROLLED (k, 3) x[k] = ROW(state, ROW_X + k, i) + (on_sites ? ROW(offsets, k, i) : 0.0);
  Stencil stencil;
  stencil.sane = mesh_place(mesh, x, first, place);
  stencil.first_x = first[0];
  stencil.place_x = (pair_real) place[0];
  int64 stride = mesh->count[0] / 2 * 2 + 2;
  UNROLLED (k, 2) {
    int point = mesh_wrap(first[k + 1], mesh->count[k + 1]);
    UNROLLED (n, ORDER) {
      stencil.weight[k][n] = weight_at(spline, (pair_real) place[k + 1], n);
      stencil.start[k][n] = point * stride;
      point = point + 1 == mesh->count[k + 1] ? 0 : point + 1;
    }
    stride *= mesh->count[1];
  }
  return stencil;
}

// ORDER threads share an atom, one for each x. The sums are in integers, so their order is no matter.
KERNEL spread_charges(CHARGE_PARAMETERS, const double to_fixed, const int64 step,
                      GLOBAL int64 *fixed, GLOBAL TroubleLog *troubles)
{
  const int i = GLOBAL_THREAD / ORDER, point = GLOBAL_THREAD % ORDER;
  if (i >= sizes.nlocal || charges[i] == 0) return;
  const Stencil stencil = stencil_of(sizes, &mesh, on_sites, spline, state, offsets, i);
  if (!stencil.sane) report_trouble(troubles, FUSE_MESH_TROUBLE, 0, step, -1.0);
  const pair_real part =
      (pair_real) to_fixed * charges[i] * weight_at(spline, stencil.place_x, point);
  GLOBAL int64 *column = fixed + mesh_wrap(stencil.first_x + point, mesh.count[0]);
  UNROLLED (z, ORDER)
    UNROLLED (y, ORDER)
      ATOMIC_ADD_64(column + stencil.start[1][z] + stencil.start[0][y],
                    (int64) rint(part * stencil.weight[1][z] * stencil.weight[0][y]));
}

// Also clears the sums for the next time.
KERNEL convert_charges(const int count, const double from_fixed, GLOBAL int64 *RESTRICT fixed,
                       GLOBAL pair_real *RESTRICT values)
{
  const int n = GLOBAL_THREAD;
  if (n >= count) return;
  values[n] = (pair_real) (fixed[n] * from_fixed);
  fixed[n] = 0;
}

// Makes the spectra of three rows' fields, and the sums.
KERNEL respond(const MeshShape mesh, const int count, const int first_row, const int fresh,
               GLOBAL const double *RESTRICT windows, GLOBAL double *RESTRICT influence,
               GLOBAL const pair_real *RESTRICT spectrum, GLOBAL pair_real *RESTRICT waves,
               GLOBAL double *RESTRICT partial_sums)
{
  declare_scratch(scratch);
  const int n = GLOBAL_THREAD, row = mesh.count[0] / 2 + 1;
  double factors[ANSWER_ROWS], power = 0.0;
  UNROLLED (r, ANSWER_ROWS) factors[r] = 0.0;
  if (n < count) {
    const int point[3] = {n % row, n / row % mesh.count[1], n / row / mesh.count[1]};
    mesh_response(&mesh, windows, point, fresh, influence + 2 * (int64) n, TALLY_GLOBAL, factors);
    const double re = spectrum[2 * (int64) n], im = spectrum[2 * (int64) n + 1];
    power = spectrum_weight(&mesh, point) * (re * re + im * im);
    UNROLLED (r, ANSWER_ROWS) {
      if (r / 3 * 3 != first_row) continue;
      GLOBAL pair_real *out = waves + 2 * ((int64) (r % 3) * count + n);
      out[0] = (pair_real) (factors[r] * (r < FORCE_ROWS ? im : re));
      out[1] = (pair_real) (factors[r] * (r < FORCE_ROWS ? -re : im));
    }
  }
#if TALLY_GLOBAL
  const BlockSums block_sums = {partial_sums, BLOCK_COUNT};
  UNROLLED (r, 7)
    store_block_sum(block_sums, SUM_ENERGY + r,
                    sum_block(power * factors[ROW_ENERGY + r], scratch));
  store_block_sum(block_sums, SUM_COULOMB, 0.0);
#endif
}

// Adds three rows' fields to the answers. `size` is the number of values in a field.
KERNEL gather_fields(CHARGE_PARAMETERS, const int first_row, const int size,
                     GLOBAL const pair_real *RESTRICT fields, GLOBAL double *RESTRICT answers)
{
  const int i = GLOBAL_THREAD;
  if (i >= sizes.nlocal || charges[i] == 0) return;
  const Stencil stencil = stencil_of(sizes, &mesh, on_sites, spline, state, offsets, i);
  pair_real sums[3] = {0, 0, 0};
  for (int x = 0; x < ORDER; x++) {
    GLOBAL const pair_real *column = fields + mesh_wrap(stencil.first_x + x, mesh.count[0]);
    const pair_real along = weight_at(spline, stencil.place_x, x);
    UNROLLED (z, ORDER)
      UNROLLED (y, ORDER) {
        const pair_real weight = along * stencil.weight[1][z] * stencil.weight[0][y];
        UNROLLED (k, 3)
          sums[k] += weight * column[(int64) k * size + stencil.start[1][z] + stencil.start[0][y]];
      }
  }
  const double slab = slab_field(&mesh, ROW(state, ROW_X + 2, i));
  UNROLLED (r, ANSWER_ROWS)
    if (r / 3 * 3 == first_row)
      ROW(answers, r, i) +=
          charges[i] * (mesh.to_answer[r] * sums[r % 3] + (r == ROW_F + 2 ? slab : 0.0));
}
