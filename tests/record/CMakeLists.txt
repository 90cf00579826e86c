dwell_tests(SERIAL dwell_record)
