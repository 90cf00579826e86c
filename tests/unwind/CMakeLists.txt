dwell_tests(UNIT dwell_unwind)
