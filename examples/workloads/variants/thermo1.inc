# Thermo output on every step.
thermo          1
