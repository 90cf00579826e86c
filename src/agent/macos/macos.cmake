# How a program gets an inserted library. The recorder needs this for the first program, and the library for the rest.
file(GLOB entry_sources CONFIGURE_DEPENDS macos/entry/*.cpp)
add_library(dwell_agent_entry STATIC ${entry_sources})
target_link_libraries(dwell_agent_entry PUBLIC dwell_options)
dwell_runs_inside(dwell_agent_entry)

if(DWELL_SANITIZE)
  return()
endif()
add_custom_target(dwell_agents)

# dwell_agent(NAME PATTERN...): libdwell_NAME.dylib, from library.cpp and the sources of a mode.
function(dwell_agent name)
  file(GLOB sources CONFIGURE_DEPENDS macos/library.cpp ${ARGN})
  add_library(dwell_${name} SHARED ${sources})
  target_link_libraries(dwell_${name} PRIVATE dwell_agent_entry)
  dwell_runs_inside(dwell_${name})
  set_target_properties(dwell_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dwell)
  # dyld would merge any template that it exported with the program's.
  target_link_options(dwell_${name} PRIVATE -nostdlib++ LINKER:-exported_symbols_list,/dev/null)
  add_dependencies(dwell_agents dwell_${name})
  install(TARGETS dwell_${name} LIBRARY DESTINATION lib/dwell)
endfunction()

dwell_agent(agent macos/task/*.cpp)
dwell_agent(heap *.cpp heap/*.cpp macos/heap/*.cpp)
target_link_libraries(dwell_heap PRIVATE dwell_unwind dwell_wire)

# The SDK may be older than some of the functions that the library stands in for.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS macos/heap/malloc_family.cpp)
file(READ macos/heap/malloc_family.cpp family)
string(REGEX MATCHALL " LATER\\([a-z_]+" later "${family}")
list(TRANSFORM later REPLACE " LATER\\(" "LINKER:-U,_")
target_link_options(dwell_heap PRIVATE ${later})
