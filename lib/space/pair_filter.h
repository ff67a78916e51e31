// Which listed pairs are dropped or weighted, in the dialect that host code and kernels share.

// The three `*_rules` words hold one bit for each exclusion rule whose group has the atom.
typedef struct {
  int64 tag, molecule;
  int first_special, nspecial;    // this atom's range of the array of special partners
  unsigned first_rules, second_rules, molecule_rules;
  unsigned unused;    // keeps the size the same for every compiler
} AtomLinks;

typedef struct {
  double half_period[3];      // infinite on an axis that is not periodic
  unsigned intra_rules;       // molecule rules that drop pairs within one molecule, not between two
  unsigned dropped_levels;    // bit n: special neighbors of level n (1-2 is 1) have no weight
} PairRules;

#define FUSE_PAIR_DROPPED (-1)

// Returns FUSE_PAIR_DROPPED, 0 for a plain pair, or the level of a special pair. An entry of
// `specials` is a partner's tag times four, plus its level; `delta` is the pair's separation.
SHARED int pair_level(const PairRules *rules, const AtomLinks *i, const AtomLinks *j,
                      GLOBAL const int64 *specials, const double *delta)
{
  if ((i->first_rules & j->second_rules) | (i->second_rules & j->first_rules))
    return FUSE_PAIR_DROPPED;
  const unsigned applying = i->molecule == j->molecule ? rules->intra_rules : ~rules->intra_rules;
  if (i->molecule_rules & j->molecule_rules & applying) return FUSE_PAIR_DROPPED;

  for (int n = i->first_special; n < i->first_special + i->nspecial; n++) {
    if (specials[n] >> 2 != j->tag) continue;
    // In a small box, only the nearest image of a partner is the bonded one.
    for (int k = 0; k < 3; k++)
      if (delta[k] > rules->half_period[k] || -delta[k] > rules->half_period[k]) return 0;
    const int level = (int) (specials[n] & 3);
    return (rules->dropped_levels >> level) & 1 ? FUSE_PAIR_DROPPED : level;
  }
  return 0;
}
