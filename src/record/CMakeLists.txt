dwell_library(record PUBLIC dwell_formats dwell_symbolize dwell_unwind dwell_wire
  PRIVATE dwell_analysis dwell_binary dwell_agent_entry ${CMAKE_DL_LIBS})
if(TARGET dwell_agents)
  add_dependencies(dwell_record dwell_agents)
endif()

add_executable(dwell_patient doctor/patient.c)
target_include_directories(dwell_patient PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(dwell_patient PROPERTIES OUTPUT_NAME patient ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/dwell)
add_dependencies(dwell_record dwell_patient)
install(TARGETS dwell_patient RUNTIME DESTINATION libexec/dwell)
