add_subdirectory(targets)
add_subdirectory(replay)

# Every build compiles the driver, but only one with the sanitizers can link it.
add_library(dwell_fuzz_driver OBJECT driver.cpp)
target_link_libraries(dwell_fuzz_driver PUBLIC dwell_fuzz_targets)
if(DWELL_SANITIZE)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE dwell_fuzz_driver)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
