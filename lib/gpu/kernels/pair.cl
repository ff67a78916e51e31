// The kernel of every two-body potential, with a pass as its tail. With DENSITIES, it is the first
// loop of an embedding instead. The second then has the slopes in place of charges.
#include "gpu/kernels/atom_pass.h"
#include "gpu/kernels/troubles.h"

#define READS_CHARGES (HAS_COULOMB || (EMBEDS && !DENSITIES))

#define real pair_real
#include "formula/potentials.h"
#undef real

// For one side: the entry of a pair of types in its table, and the coefficients that it stands for.
#define DECLARE_SIDE(side, number, coeff, nshared)                                        \
  enum { side##_OWN = sizeof(coeff) / sizeof(pair_real) - (nshared) };                    \
  typedef struct ALIGNED(16) {                                                            \
    pair_real cutsq, own[side##_OWN];                                                     \
  } side##_Entry;                                                                         \
  SHARED coeff side##_coefficients(const side##_Entry *entry, const PairArgs *args)       \
  {                                                                                       \
    union {                                                                               \
      coeff named;                                                                        \
      pair_real flat[side##_OWN + (nshared)];                                             \
    } all;                                                                                \
    UNROLLED (n, side##_OWN) all.flat[n] = entry->own[n];                                 \
    UNROLLED (n, nshared) all.flat[side##_OWN + n] = (pair_real) args->shared[number][n]; \
    return all.named;                                                                     \
  }

// A side that is absent is given a formula, and is never called.
DECLARE_SIDE(Vdw, 0, VDW_COEFF, VDW_SHARED)
DECLARE_SIDE(Coulomb, 1, COULOMB_COEFF, COULOMB_SHARED)

KERNEL pair_forces(const Sizes sizes, const PairArgs args,
                   GLOBAL const Position *RESTRICT positions,
                   GLOBAL const pair_real *RESTRICT charges, GLOBAL const Position *RESTRICT shifts,
                   GLOBAL const Vdw_Entry *RESTRICT vdw_table,
                   GLOBAL const Coulomb_Entry *RESTRICT coulomb_table,
                   GLOBAL const Knot *RESTRICT curves, GLOBAL double *RESTRICT embedding,
                   GLOBAL TroubleLog *troubles, GLOBAL const int4 *RESTRICT lists,
                   GLOBAL const int *RESTRICT lengths, PASS_PARAMETERS)
{
  declare_scratch(scratch);
  declare_block_sums(block_sums);
  atom_info(sizes, i, lane, exists);
  const bool present = pass_is_wanted() && exists &&
      (args.phase == PHASE_ALL || (lengths[i] < 0) == (args.phase == PHASE_BOUNDARY));
  nbor_info(sizes, lists, lengths, i, lane, present, group, count, step);

  const Position me = positions[i];
  const pair_real to_rsq = (pair_real) args.to_rsq;
  const int row = (int) me.type * args.ntypes;
  const pair_real my_charge = READS_CHARGES ? charges[i] : 0;
  Vdw_Entry vdw;
  Coulomb_Entry coulomb;
  if (HAS_VDW) vdw = vdw_table[0];
  if (HAS_COULOMB) coulomb = coulomb_table[0];
  PairSums sums;
  clear_sums(&sums);

  for (int n = 0; n < count; n++, group += step) {
    const int4 four = READ_ONCE(group);
    const int entries[4] = {four.x, four.y, four.z, four.w};
    // All four loads are in flight before the first is needed.
    Position others[4];
    pair_real their_charges[4];
    UNROLLED (e, 4) {
      others[e] = positions[entry_index(entries[e])];
      if (READS_CHARGES) their_charges[e] = charges[entry_index(entries[e])];
    }
    // Few groups reach across a boundary.
    if (entry_image(four.x | four.y | four.z | four.w))
      UNROLLED (e, 4) {
        const Position shift = shifts[entry_image(entries[e])];
        UNROLLED (k, 3) others[e].x[k] += shift.x[k];
      }
    // Few have a special pair. With no branch between them, the four pairs' loads overlap.
    pair_real weights[2][4];
    UNROLLED (e, 4) weights[0][e] = weights[1][e] = 1;
    if (entry_level(four.x | four.y | four.z | four.w))
      UNROLLED (e, 4)
        UNROLLED (side, 2) weights[side][e] = OF_LEVEL(args.weights[side], entry_level(entries[e]));

    UNROLLED (e, 4) {
      pair_real delta[3], fpair = 0, energy = 0;
      const pair_real distance_sq = separation(&me, &others[e], delta);
      const pair_real rsq = MIXED ? distance_sq * to_rsq : distance_sq;
      const int pair = row + (int) others[e].type;
      if (HAS_VDW) {
        if (!VDW_UNIFORM) vdw = vdw_table[pair];
        const VDW_COEFF c = Vdw_coefficients(&vdw, &args);
        const pair_real weight = weights[0][e];
        const bool active = distance_sq < vdw.cutsq && entries[e] != i && weight != 0;
        PairTerm term = {0, 0};
        // Curves are in memory, and worth a branch.
#if DENSITIES
        if (active) term.energy = eam_densities(rsq, true, c, curves).at_i;
#elif EMBEDS
        if (active)
          term = eam(rsq, my_charge + (VDW_UNIFORM ? their_charges[e] : 0), their_charges[e],
                     VDW_UNIFORM, c, curves);
#elif IS_TABLE
        if (active) term = table(rsq, c, curves);
        if (active && rsq < c.innersq)
          report_trouble(troubles, FUSE_TABLE_TROUBLE, 0, args.step, -1.0);
#else
        term = VDW_FORMULA(rsq, c);
#endif
        fpair = active ? weight * term.fpair : 0;
        energy = active ? weight * term.energy : 0;
      }
      if (HAS_COULOMB) {
        if (!COULOMB_UNIFORM) coulomb = coulomb_table[pair];
        const PairTerm term =
            COULOMB_FORMULA(rsq, weights[1][e], Coulomb_coefficients(&coulomb, &args));
        const bool active = distance_sq < coulomb.cutsq && entries[e] != i;
        const pair_real product = my_charge * their_charges[e];
        fpair += active ? product * term.fpair : 0;
        if (TALLY_ENERGY) sums.coulomb += active ? product * term.energy : 0;
      }
      if (DENSITIES)
        sums.energy += energy;
      else
        add_pair(&sums, fpair, energy, delta);
    }
  }

#if DENSITIES
  sum_threads(pair_real, sums.energy, LANES, scratch);
  vdw = vdw_table[VDW_UNIFORM ? 0 : row + (int) me.type];
  const eam_coeff own = Vdw_coefficients(&vdw, &args);
  const Embedding embedded = eam_embedding(sums.energy, own, curves);
  if (present && lane == 0) {
    ROW(embedding, 0, i) = embedded.slope;
    ROW(embedding, 1, i) = embedded.energy;
    if (TALLY_ENERGY && sums.energy > own.most_density)
      report_trouble(troubles, FUSE_DENSITY_TROUBLE, 0, args.step, 1.0);
  }
#else
  // store_answers gives an atom half of its sum.
  if (EMBEDS && TALLY_ENERGY && present && lane == 0)
    sums.energy += 2 * (pair_real) ROW(embedding, 1, i);
  double force[3];
  const bool keeps_force = KEEPS_FORCES && !(PASS_WRITES & USES_F);
#if HAS_COULOMB
  store_answers_q(sizes, args, sums, i, lane, present, keeps_force, force, answers, block_sums,
                  scratch);
#else
  store_answers(sizes, args, sums, i, lane, present, keeps_force, force, answers, block_sums,
                scratch);
#endif
  run_pass(sizes, i, present && lane == 0, (int) me.type, force, TALLY_GLOBAL ? SUMS : 0, scratch);
#endif
}
