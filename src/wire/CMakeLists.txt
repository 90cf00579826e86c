dwell_library(wire)
dwell_runs_inside(dwell_wire)
# The reader allocates, and must stay out of the object that the agent links.
set_source_files_properties(ring_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
