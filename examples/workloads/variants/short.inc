# For lj: only the repulsive core.
pair_style      lj/cut 1.122
pair_coeff      * * 1.0 1.0
neigh_modify    every 1 delay 0 check yes
