# The agent links this too, so it is position-independent and needs no C++ runtime.
dwell_library(unwind)
set_target_properties(dwell_unwind PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(dwell_unwind PRIVATE -fno-exceptions -fno-rtti)
