// TIP4P water (Jorgensen et al., J. Chem. Phys. 79, 926, 1983), whose oxygen has its charge on a
// site towards the hydrogens. The atoms are H, O, H, and each hydrogen has `weight` in the site.

typedef struct {
  real weight;
} site_offset_coeff;
typedef site_offset_coeff site_force_coeff;

// In place of a force, it gives the way from the oxygen to its site.
FORMULA GroupTerm site_offset(const Group *g, site_offset_coeff c)
{
  GroupTerm term = no_term();
  UNROLLED (k, 3) term.f[1][k] = c.weight * (g->r[0][k] + g->r[2][k]);
  return term;
}

// The oxygen shares the force on its site, and passes the hydrogens' parts on.
FORMULA GroupTerm site_force(const Group *g, site_force_coeff c)
{
  GroupTerm term = no_term();
  UNROLLED (arm, 2) push(&term, 2 * arm, 1, c.weight, g->shared[1]);
  return term;
}
