// The kernel of every loop of space/fields.h, with a pass as its tail.

#include "gpu/kernels/atom_pass.h"
#include "gpu/kernels/parcels.h"

// The pairs need the vectors' formulas in their own precision.
#define real pair_real
#define dot3 pair_dot3
#define cross3 pair_cross3
#define subtract3 pair_subtract3
#define times_triangle pair_times_triangle
#define add_flow pair_add_flow
#include "formula/vectors.h"    // again

#include "formula/fluid_pairs.h"
#undef real

#define IS(trait) ((FLUID_TRAITS) & (trait))

typedef struct ALIGNED(16) {
  pair_real cutsq;
  FLUID_COEFF c;
} Entry;

typedef struct ALIGNED(16) {
  pair_real in[INPUTS_ROOM(FLUID_INPUTS)];
} Inputs;

SHARED pair_real noise_of(const FluidArgs *fluid, const pair_real *i, const pair_real *j)
{
  InputWord a, b;
  a.input = i[IS(FLUID_NOISY) ? INPUT_ID : 0];
  b.input = j[IS(FLUID_NOISY) ? INPUT_ID : 0];
  int two[2];
  pair_noise(fluid->key, a.word, b.word, two);
  return gaussian((pair_real) two[0], (pair_real) two[1]);
}

KERNEL fluid_forces(const Sizes sizes, const PairArgs args, const FluidArgs fluid,
                    GLOBAL const Position *RESTRICT positions,
                    GLOBAL const Position *RESTRICT shifts, GLOBAL const Inputs *RESTRICT inputs,
                    GLOBAL const Entry *RESTRICT table, GLOBAL const double *RESTRICT by_type,
                    GLOBAL const int4 *RESTRICT lists, GLOBAL const int *RESTRICT lengths,
                    PASS_PARAMETERS)
{
  declare_scratch(scratch);
  declare_block_sums(block_sums);
  atom_info(sizes, i, lane, exists);
  const bool present = exists && pass_is_wanted();
  nbor_info(sizes, lists, lengths, i, lane, present, group, count, step);

  const Position me = positions[i];
  const Inputs mine = inputs[i];
  const pair_real to_length = (pair_real) fluid.to_length;
  Entry entry = table[0];
  PairSums sums;
  clear_sums(&sums);
  pair_real own[MOST_FLUID_SUMS], side_virial[6], gradient[6];
  UNROLLED (n, MOST_FLUID_SUMS) own[n] = 0;
  UNROLLED (n, 6) {
    side_virial[n] = 0;
    gradient[n] = (pair_real) (fluid.flow[n] * fluid.length_unit);
  }

  for (int n = 0; n < count; n++, group += step) {
    const int4 four = READ_ONCE(group);
    const int entries[4] = {four.x, four.y, four.z, four.w};
    Position others[4];
    UNROLLED (e, 4) others[e] = neighbor_at(positions, shifts, entries[e]);

    UNROLLED (e, 4) {
      Meeting m;
      m.rsq = separation(&me, &others[e], m.delta);
      if (!VDW_UNIFORM) entry = table[(int) me.type * args.ntypes + (int) others[e].type];
      bool meets = m.rsq < entry.cutsq && entries[e] != i;
      if (MIXED) {
        UNROLLED (k, 3) m.delta[k] *= to_length;
        m.rsq *= to_length * to_length;
      }
      if (IS(FLUID_REACHING) && meets) {
        const pair_real per =
            fmin(mine.in[FLUID_INPUTS - 1], inputs[entry_index(entries[e])].in[FLUID_INPUTS - 1]);
        meets = m.rsq * per * per < 1;
      }
      if (meets) {
        const Inputs theirs = inputs[entry_index(entries[e])];
        UNROLLED (k, 3) m.dv[k] = IS(FLUID_MOVING) ? mine.in[k] - theirs.in[k] : 0;
        if (IS(FLUID_MOVING) && fluid.shears) add_flow(gradient, m.delta, m.dv);
        m.weight = OF_LEVEL(args.weights[0], entry_level(entries[e]));
        if (IS(FLUID_NOISY))
          m.noise = (pair_real) fluid.heat *
              OF_LEVEL(fluid.noise_weights, entry_level(entries[e])) *
              noise_of(&fluid, mine.in, theirs.in);

        FluidTerm term;
        term.energy = 0;
        FLUID_FORMULA(m, mine.in, theirs.in, entry.c, &term);
        UNROLLED (s, FLUID_SUMS) own[s] += term.at_i[s];
        if (IS(FLUID_CENTRAL)) add_pair(&sums, term.fpair, term.energy, m.delta);
        if (IS(FLUID_SIDEWAYS)) {
          UNROLLED (k, 3) sums.f[k] += term.side[k];
          UNROLLED (c, 6) side_virial[c] += m.delta[FUSE_VIRIAL_A(c)] * term.side[FUSE_VIRIAL_B(c)];
        }
      }
    }
  }

  const bool stores = present && lane == 0;
  double found[MOST_FLUID_SUMS];
  UNROLLED (s, FLUID_SUMS) {
    sum_threads(pair_real, own[s], LANES, scratch);
    found[s] = own[s];
  }
  if (FLUID_WRITES != 0 && stores) {
    Parcel p = load_parcel(sizes, &fluid, i, (int) me.type, FLUID_READS, state, extra, by_type);
    FLUID_FINISH(&p, found);
    UNROLLED (n, FIELDS)
      if (FLUID_WRITES >> n & 1) ROW(extra, n, i) = fluid.unit[n] * p.field[n];
  }

  double force[3];
#if FLUID_PUSHES
  UNROLLED (c, IS(FLUID_SIDEWAYS) ? 6 : 0)
    sums.virial[c] += (pair_real) fluid.side_virial * side_virial[c];
  store_answers(sizes, args, sums, i, lane, present, KEEPS_FORCES && !(PASS_WRITES & USES_F), force,
                answers, block_sums, scratch);
  UNROLLED (c, TALLY_PER_ATOM && IS(FLUID_SIDEWAYS) ? 6 : 0) {
    sum_threads(pair_real, side_virial[c], LANES, scratch);
    if (stores)
      ROW(answers, ROW_VIRIAL + c, i) +=
          0.5 * args.to_virial * (fluid.side_atom_virial - fluid.side_virial) * side_virial[c];
  }
#else
  UNROLLED (k, 3) force[k] = PASS_READS & USES_F ? ROW(answers, ROW_F + k, i) : 0.0;
#endif
  run_pass(sizes, i, stores, (int) me.type, force, TALLY_GLOBAL ? SUMS : 0, scratch);
}
