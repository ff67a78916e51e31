# A text dump every 100 steps.
dump            all all atom 100 /dev/null
