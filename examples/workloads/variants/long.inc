# For lj: twice the cutoff.
pair_style      lj/cut 5.0
pair_coeff      * * 1.0 1.0
