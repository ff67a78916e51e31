#include "molecules.h"

#include "fmt/format.h"

#include <cmath>
#include <fstream>

namespace {

// Returns the path of a file that the first rank writes.
std::string write_file(const std::string &name, const std::string &text)
{
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::ofstream(scratch_file(name)) << text;
  MPI_Barrier(MPI_COMM_WORLD);
  return scratch_file(name);
}

std::string box_of(double edge, const std::string &tilts)
{
  return fmt::format("region box {0} 0 {1} 0 {1} 0 {1} {2}\n", tilts.empty() ? "block" : "prism",
                     edge, tilts);
}

}    // namespace

std::string charged_chains(const std::string &special_bonds, const std::string &region, int every,
                           const std::string &before)
{
  std::string script = before + "\n" + chains(special_bonds, region);
  const std::string style = "atom_style bond";
  script.replace(script.find(style), style.size(), "atom_style full");
  return script +
      fmt::format(R"(
    variable q atom (id%{0}==0)*(1+id%3)*(2*(floor(id/{0}/3)%2)-1)
    set group all charge v_q
    variable centered atom (q!=0)*(q-$(charge(all))/$(floor(atoms/{0})))
    set group all charge v_centered
  )",
                  every);
}

std::string ewald_forces(const std::string &kspace, double coulomb_cutoff)
{
  return fmt::format(R"(
    pair_style lj/cut/coul/long 2.2 {}
    pair_modify table 0
    pair_coeff 1 1 1.0 1.0
    pair_coeff 2 2 0.6 0.9 2.0
    kspace_style {}
  )",
                     coulomb_cutoff, kspace);
}

std::string polymers(const std::string &before, const std::string &tilts)
{
  const std::string shape =
      write_file("polymer.mol", R"(A zigzag of five beads, with one on its side

6 atoms
5 bonds
5 angles
3 dihedrals
2 impropers

Coords

1 -1.5 0.0 0.3
2 -0.8 0.6 0.0
3 0.0 0.1 0.1
4 0.7 0.7 -0.3
5 1.5 0.4 0.2
6 0.1 -0.8 -0.3

Types

1 1
2 2
3 1
4 2
5 1
6 2

Charges

1 0.5
2 -0.3
3 0.0
4 -0.6
5 0.8
6 -0.4

Bonds

1 1 1 2
2 2 2 3
3 1 3 4
4 2 5 4
5 1 3 6

Angles

1 1 1 2 3
2 2 2 3 4
3 1 3 4 5
4 2 2 3 6
5 1 6 3 4

Dihedrals

1 1 1 2 3 4
2 2 2 3 4 5
3 2 1 2 3 6

Impropers

1 1 3 2 4 6
2 2 6 3 4 5
)");
  return before + R"(
    atom_style full
    special_bonds lj/coul 0 0 0.5
    lattice sc 0.0125 origin 0.05 0.05 0.05
  )" + box_of(4, tilts) +
      R"(
    create_box 2 box bond/types 2 angle/types 2 dihedral/types 2 improper/types 2 extra/bond/per/atom 3 extra/angle/per/atom 5 extra/dihedral/per/atom 3 extra/improper/per/atom 2 extra/special/per/atom 8
    molecule polymer )" +
      shape + R"(
    create_atoms 0 box mol polymer 51
    mass 1 1.0
    mass 2 1.7
    velocity all create 1.0 52 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1.0 0.9
    neigh_modify every 1 delay 0
    timestep 0.004
  )";
}

std::string water(Water model, int side, const std::string &before, const std::string &tilts)
{
  const bool tip4p = model == Water::TIP4P;
  const double bond = tip4p ? 0.9572 : 1.0, angle = tip4p ? 104.52 : 109.47,
               charge = tip4p ? 0.5564 : 0.4238;
  const double half = angle / 360.0 * M_PI;
  const std::string shape =
      write_file(tip4p ? "tip4p.mol" : "spce.mol",
                 fmt::format(R"(Water

3 atoms
2 bonds
1 angles

Coords

1 0 0 0
2 {0} {1} 0
3 {0} -{1} 0

Types

1 1
2 2
3 2

Charges

1 {2}
2 {3}
3 {3}

Bonds

1 1 1 2
2 1 1 3

Angles

1 1 2 1 3
)",
                             bond * std::cos(half), bond * std::sin(half), -2.0 * charge, charge));
  const double cutoff = std::min(8.0, 1.3 * side);
  return before + "\nunits real\natom_style full\nlattice sc 3.11 origin 0.1 0.1 0.1\n" +
      box_of(side, tilts) +
      fmt::format(R"(
    create_box 2 box bond/types 1 angle/types 1 extra/bond/per/atom 2 extra/angle/per/atom 1 extra/special/per/atom 2
    molecule water {}
    create_atoms 0 box mol water 61
    mass 1 15.9994
    mass 2 1.008
    velocity all create 300 62 loop geom
    pair_style {} {}
    pair_modify table 0
    pair_coeff * * 0 0
    pair_coeff 1 1 {}
    kspace_style {} 1e-4
    bond_style harmonic
    bond_coeff 1 450 {}
    angle_style harmonic
    angle_coeff 1 55 {}
    neighbor 1.0 bin
    neigh_modify every 1 delay 0
    timestep 0.5
  )",
                  shape, tip4p ? "lj/cut/tip4p/long 1 2 1 1 0.1546" : "lj/cut/coul/long", cutoff,
                  tip4p ? "0.1852 3.1589" : "0.1553 3.166", tip4p ? "pppm/tip4p" : "pppm", bond,
                  angle);
}

std::string peptide()
{
  return R"(
    units real
    atom_style full
    pair_style lj/charmm/coul/long 6.0 8.0
    pair_modify table 0
    bond_style harmonic
    angle_style charmm
    dihedral_style charmm
    improper_style harmonic
    kspace_style pppm 1e-4
    read_data )" +
      lammps_file("examples/peptide/data.peptide") + R"(
    neighbor 1.0 bin
    neigh_modify every 1 delay 0
  )";
}
