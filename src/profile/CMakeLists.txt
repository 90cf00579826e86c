find_package(tsl-robin-map REQUIRED)
dwell_library(profile PUBLIC dwell_base tsl::robin_map)
