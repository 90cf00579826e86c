dwell_tests(UNIT dwell_formats)
