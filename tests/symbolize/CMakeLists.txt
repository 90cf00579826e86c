dwell_tests(dwell_symbolize)
if(TARGET symbolize_tests)
  # In a batched build, GCC takes each file for a header, and objects to fixtures in anonymous namespaces.
  target_compile_options(symbolize_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
