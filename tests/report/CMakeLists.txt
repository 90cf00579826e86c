dwell_tests(UNIT dwell_report)
