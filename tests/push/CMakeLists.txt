dwell_tests(dwell_record)
if(TARGET push_tests)
  target_sources(push_tests PRIVATE ../formats/helpers.cpp)
endif()
