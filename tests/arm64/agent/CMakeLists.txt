# The folders that make up the agents, on their own, for a cross compiler.
cmake_minimum_required(VERSION 3.25)
project(dwell_agents LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
get_filename_component(PROJECT_SOURCE_DIR ../../.. ABSOLUTE)
include(${PROJECT_SOURCE_DIR}/cmake/targets.cmake)
foreach(layer IN ITEMS wire unwind agent)
  add_subdirectory(${PROJECT_SOURCE_DIR}/src/${layer} ${layer})
endforeach()
