find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the programs that they run, so they compile unoptimised.
add_compile_options(-O0)

add_subdirectory(support)
add_custom_target(unit_tests)

# dwell_tests([UNIT] [SERIAL] libs...): the current folder as one test program.
# UNIT tests need no dwell executable and also run under the sanitizers. SERIAL ones measure time, so they run alone.
function(dwell_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "UNIT;SERIAL" "" "")
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(DWELL_SANITIZE AND NOT arg_UNIT)
    return()
  endif()
  dwell_sources(sources)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE dwell_test_support GTest::gmock_main ${arg_UNPARSED_ARGUMENTS})
  if(arg_UNIT)
    add_dependencies(unit_tests ${name}_tests)
  else()
    add_dependencies(${name}_tests dwell)
  endif()
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 600 RUN_SERIAL ${arg_SERIAL})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM suites support)
if(APPLE)
  # The rest build and run ELF programs.
  list(FILTER suites INCLUDE REGEX "^(agent|analysis|base|formats|macho|portable|profile|report|unwind|wire)$")
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
