find_package(ZLIB REQUIRED)
dwell_tests(UNIT dwell_formats ZLIB::ZLIB)
