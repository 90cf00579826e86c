dwell_tests(dwell_report)
