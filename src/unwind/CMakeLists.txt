dwell_library(unwind)
dwell_runs_inside(dwell_unwind)
# These allocate, and must stay out of the object that the agent links.
set_source_files_properties(macho/mach_code.cpp macho/rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
