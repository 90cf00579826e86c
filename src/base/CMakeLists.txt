find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
dwell_library(base PUBLIC fmt::fmt PRIVATE simdjson::simdjson)
