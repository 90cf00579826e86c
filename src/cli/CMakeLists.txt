find_package(CLI11 REQUIRED)

# Each commands/NAME.cpp defines NAME_command().
file(GLOB command_files CONFIGURE_DEPENDS commands/*.cpp)
foreach(file IN LISTS command_files)
  get_filename_component(name ${file} NAME_WE)
  string(APPEND declarations "Command ${name}_command();\n")
  string(APPEND calls "${name}_command(), ")
endforeach()
file(CONFIGURE OUTPUT command_table.cpp CONTENT "#include \"cli/command.h\"
namespace dwell {
${declarations}std::vector<Command> all_commands() { return {${calls}}; }
}
")

dwell_sources(sources)
add_executable(dwell ${sources} ${CMAKE_CURRENT_BINARY_DIR}/command_table.cpp)
foreach(layer IN ITEMS report record analysis formats symbolize binary profile)
  if(TARGET dwell_${layer})
    target_link_libraries(dwell PRIVATE dwell_${layer})
  endif()
endforeach()
target_link_libraries(dwell PRIVATE CLI11::CLI11)
set_source_files_properties(parse.cpp PROPERTIES COMPILE_DEFINITIONS DWELL_VERSION="${PROJECT_VERSION}")
set_target_properties(dwell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS dwell RUNTIME DESTINATION bin)

if(NOT CMAKE_CROSSCOMPILING AND NOT DWELL_SANITIZE)
  set(kinds man bash zsh fish)
  set(paths man/man1/dwell.1 bash-completion/completions/dwell zsh/site-functions/_dwell
    fish/vendor_completions.d/dwell.fish)
  foreach(kind path IN ZIP_LISTS kinds paths)
    get_filename_component(folder share/${path} DIRECTORY)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_custom_command(TARGET dwell POST_BUILD COMMAND dwell --generate ${kind} > ${PROJECT_BINARY_DIR}/share/${path})
    install(FILES ${PROJECT_BINARY_DIR}/share/${path} DESTINATION ${folder})
  endforeach()
endif()
