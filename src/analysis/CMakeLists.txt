pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
dwell_library(analysis PUBLIC dwell_profile PRIVATE PkgConfig::re2)
