dwell_library(record PUBLIC dwell_formats dwell_symbolize dwell_unwind dwell_wire
  PRIVATE dwell_analysis dwell_binary ${CMAKE_DL_LIBS})
if(TARGET dwell_agent_entry)
  target_link_libraries(dwell_record PRIVATE dwell_agent_entry)
endif()
if(TARGET dwell_agents)
  add_dependencies(dwell_record dwell_agents)
endif()
