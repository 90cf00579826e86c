dwell_tests(UNIT dwell_fuzz_targets)
