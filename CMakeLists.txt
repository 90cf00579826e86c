cmake_minimum_required(VERSION 3.25)
project(dwell VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A profiler for native programs")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Most of a file's compile time goes to the standard headers, so a build from scratch is several times faster this way.
# Names in anonymous namespaces must be unique within a folder. Turn it off for quick rebuilds.
option(CMAKE_UNITY_BUILD "Compile each folder's files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24 CACHE STRING "Files in a batch; 0 for all")
option(DWELL_TESTS "Build the tests" OFF)
option(DWELL_SANITIZE "Build everything but the agent with ASan and UBSan" OFF)

include(cmake/targets.cmake)

# A folder may include only those before it.
set(DWELL_LAYERS base wire unwind profile binary symbolize formats analysis agent record report cli)
foreach(layer IN LISTS DWELL_LAYERS)
  add_subdirectory(src/${layer})
endforeach()

add_custom_target(check_layers ALL VERBATIM COMMAND ${CMAKE_COMMAND} "-DLAYERS=${DWELL_LAYERS}"
  -DROOT=${PROJECT_SOURCE_DIR}/src -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)

include(cmake/package.cmake)

if(DWELL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
