cmake_minimum_required(VERSION 3.25)
project(dwell VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A profiler for native programs")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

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
