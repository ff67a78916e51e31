# Per-atom stress, sampled on every tenth step.
compute         stress all stress/atom NULL
fix             mean all ave/atom 10 5 50 c_stress[*]
