find_package(EXPAT REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

dwell_library(formats PUBLIC dwell_profile
  PRIVATE dwell_symbolize EXPAT::EXPAT simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd)
target_include_directories(dwell_formats SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
