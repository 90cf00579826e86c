find_package(ZLIB REQUIRED)
dwell_tests(dwell_record ZLIB::ZLIB)
