dwell_tests(SERIAL)
