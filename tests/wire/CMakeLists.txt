dwell_tests(UNIT dwell_wire)
