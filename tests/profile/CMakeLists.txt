dwell_tests(UNIT)
