# A stock fix that needs the atoms on every step.
fix             anchor all spring tether 0.0 0.0 0.0 0.0 0.0
