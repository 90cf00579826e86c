if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  dwell_tests(dwell_record)
endif()
