dwell_tests(UNIT dwell_analysis)
