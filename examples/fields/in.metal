# The lattice constant of copper at 900 K, with Mishin's embedded-atom potential.
# Stock LAMMPS gives 3.6725 Angstrom, up from 3.615 at 0 K.
#   LAMMPS_POTENTIALS=/path/to/lammps/potentials lmp -sf fuse -in in.metal
units           metal
lattice         fcc 3.615
region          box block 0 6 0 6 0 6
create_box      1 box
create_atoms    1 box
pair_style      eam/alloy
pair_coeff      * * Cu_mishin1.eam.alloy Cu
velocity        all create 1800.0 401 loop geom

neighbor        1.0 bin
neigh_modify    every 1 delay 0 check yes
timestep        0.004
thermo_style    custom step temp pe press lx
thermo          1000
fix             move all npt temp 900.0 900.0 0.2 iso 0.0 0.0 1.0
run             1000

variable        constant equal lx/6
fix             mean all ave/time 10 200 3000 v_constant
run             2000
print           "RESULT constant $(f_mean:%.4f)"
