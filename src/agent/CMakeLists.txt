if(APPLE)
  include(macos/macos.cmake)
  return()
endif()

# How a program gets the agent. The recorder needs this for the first program, and the agent for its children.
file(GLOB entry_sources CONFIGURE_DEPENDS linux/entry/*.cpp)
add_library(dwell_agent_entry STATIC ${entry_sources})
target_link_libraries(dwell_agent_entry PUBLIC dwell_unwind dwell_wire)
dwell_runs_inside(dwell_agent_entry)

if(DWELL_SANITIZE)
  return()
endif()

file(GLOB core_sources CONFIGURE_DEPENDS *.cpp linux/*.cpp linux/bytecode/*.cpp linux/interposed/*.cpp linux/regions/*.cpp)
add_library(dwell_agent_core OBJECT ${core_sources})
target_link_libraries(dwell_agent_core PUBLIC dwell_agent_entry)
dwell_runs_inside(dwell_agent_core)
target_include_directories(dwell_agent_core PRIVATE ${PROJECT_SOURCE_DIR}/include)
install(FILES ${PROJECT_SOURCE_DIR}/include/dwell.h DESTINATION include OPTIONAL)
add_custom_target(dwell_agents)

# dwell_agent(NAME [PATTERN...]): libdwell_NAME.so, which is the core with the sources of a mode.
function(dwell_agent name)
  if(ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  endif()
  add_library(dwell_${name} MODULE ${sources})
  target_link_libraries(dwell_${name} PRIVATE dwell_agent_core)
  dwell_runs_inside(dwell_${name})
  # The C driver leaves out the C++ runtime. Binding now keeps the loader out of the signal handler, and starting
  # first lets other libraries' constructors be sampled.
  set_target_properties(dwell_${name} PROPERTIES LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dwell)
  target_link_options(dwell_${name} PRIVATE LINKER:--no-undefined,-z,now,-z,initfirst,--build-id
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
  add_dependencies(dwell_agents dwell_${name})
  install(TARGETS dwell_${name} LIBRARY DESTINATION lib/dwell)
endfunction()

dwell_agent(agent)
dwell_agent(heap heap/*.cpp linux/heap/*.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  dwell_agent(calls linux/counting/*.cpp)
endif()
