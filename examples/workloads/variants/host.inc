# A stock fix that FUSE knows nothing of.
fix             outside all external pf/array 1
