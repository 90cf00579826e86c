if(NOT APPLE)
  dwell_tests(dwell_record)
endif()
