# A Lennard-Jones liquid of several kinds of atom that differ in size and strength, NVT.
include         defaults.inc
units           lj
lattice         fcc 0.8442
region          box block 0 $(20*v_rep) 0 $(20*v_rep) 0 $(20*v_rep)
create_box      ${types} box
create_atoms    1 box
variable        kind atom id%v_types+1
set             group all type v_kind
mass            * 1.0
velocity        all create 1.44 1020 loop geom
pair_style      lj/cut 2.5
variable        n loop ${types}
label           next_type
pair_coeff      $n $n $(1.2-0.4*v_n/v_types) $(0.9+0.2*v_n/v_types)
next            n
jump            SELF next_type
neigh_modify    every 1 delay 0 check yes
fix             move all nvt temp 1.0 1.0 0.5
include         timed.inc
