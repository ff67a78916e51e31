// What a two-body formula returns: fpair = -(dE/dr)/r, and the pair's whole energy E.
typedef struct {
  real fpair, energy;
} PairTerm;
