# Runs of ten steps, as a Python driver would make them. Time it with --whole.
variable        n loop $(floor(v_steps/10))
label           next_run
run             10
next            n
jump            SELF next_run
quit
