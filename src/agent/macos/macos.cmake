# How a program gets the inserted library. The recorder needs this for the first program, and the library for the rest.
file(GLOB entry_sources CONFIGURE_DEPENDS macos/entry/*.cpp)
add_library(dwell_agent_entry STATIC ${entry_sources})
target_link_libraries(dwell_agent_entry PUBLIC dwell_options)
dwell_runs_inside(dwell_agent_entry)

if(DWELL_SANITIZE)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS macos/*.cpp)
add_library(dwell_agent SHARED ${sources})
target_link_libraries(dwell_agent PRIVATE dwell_agent_entry)
dwell_runs_inside(dwell_agent)
set_target_properties(dwell_agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dwell)
target_link_options(dwell_agent PRIVATE -nostdlib++)
install(TARGETS dwell_agent LIBRARY DESTINATION lib/dwell)
add_custom_target(dwell_agents DEPENDS dwell_agent)
