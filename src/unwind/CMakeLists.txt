dwell_library(unwind)
dwell_runs_inside(dwell_unwind)
