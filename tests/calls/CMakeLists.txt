dwell_tests()
