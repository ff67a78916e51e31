#include "materials.h"

#include "fmt/format.h"

std::string crystal(const std::string &lattice, int types, const std::string &region)
{
  return fmt::format(R"(
    units metal
    lattice {0} origin 0.1 0.1 0.1
    region box {2}
    create_box {1} box
    create_atoms 1 box
    mass * 40.0
    variable kind atom floor(id*id*0.618)%{1}+1
    set group all type v_kind
    displace_atoms all random 0.12 0.12 0.12 21 units box
    velocity all create 2000 22 loop geom
    neighbor 0.5 bin
    neigh_modify every 1 delay 0 check yes
    timestep 0.002
  )",
                     lattice, types, region);
}

std::string potential_file(const std::string &name)
{
  return lammps_file("potentials/" + name);
}

std::string with_file(const std::string &style, const std::string &file,
                      const std::string &elements)
{
  return fmt::format("pair_style {}\npair_coeff * * {} {}\n", style, potential_file(file),
                     elements);
}
