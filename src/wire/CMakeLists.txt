dwell_library(wire)
dwell_runs_inside(dwell_wire)
