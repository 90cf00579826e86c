dwell_tests(UNIT dwell_symbolize)
