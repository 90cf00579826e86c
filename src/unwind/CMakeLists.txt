dwell_library(unwind)
dwell_runs_inside(dwell_unwind)
# Rules would go through vector registers, which lengthens the step from each frame to the next.
target_compile_options(dwell_unwind PRIVATE -fno-tree-slp-vectorize)
# The Linux agent has no use for these.
set_source_files_properties(macho/mach_tables.cpp macho/rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
