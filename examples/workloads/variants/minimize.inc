# A minimization in place of the runs.
displace_atoms  all random 0.05 0.05 0.05 1021
neigh_modify    every 1 delay 0 check yes
minimize        0.0 0.0 ${steps} $(10*v_steps)
quit
