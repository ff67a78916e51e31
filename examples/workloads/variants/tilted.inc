# The same atoms in a triclinic box.
change_box      all triclinic xy final $(0.25*lx) xz final $(-0.2*lx) yz final $(0.15*ly) units box
