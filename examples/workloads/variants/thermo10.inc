# Thermo output on every tenth step.
thermo          10
