find_package(simdjson REQUIRED)
dwell_library(test_support PUBLIC dwell_profile GTest::gmock simdjson::simdjson)
target_include_directories(dwell_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "DWELL_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";DWELL_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
