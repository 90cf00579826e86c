# The page's tests drive a browser, so they are in viewer/tests. This folder makes the profiles that they open.
if(DWELL_SANITIZE)
  return()
endif()
add_executable(page_profiles make_profiles.cpp)
target_link_libraries(page_profiles PRIVATE dwell_formats)
add_dependencies(page_profiles dwell)

# One test, so that one browser serves them all.
add_test(NAME page.browser COMMAND node ${PROJECT_SOURCE_DIR}/viewer/tests/all.mjs)
set_tests_properties(page.browser PROPERTIES TIMEOUT 600
  ENVIRONMENT "DWELL=$<TARGET_FILE:dwell>;DWELL_PAGE_PROFILES=$<TARGET_FILE:page_profiles>")
