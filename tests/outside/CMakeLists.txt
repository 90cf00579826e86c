if(NOT APPLE)
  dwell_tests(SERIAL)
endif()
