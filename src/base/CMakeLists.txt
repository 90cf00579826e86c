find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
dwell_library(base PUBLIC fmt::fmt PRIVATE simdjson::simdjson)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Keeps fmt::format in <fmt/core.h>, where older versions have it.
  target_compile_definitions(dwell_base PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
