# The macOS recorder and inserted library, built for Linux against a stand-in for the kernel and dyld (in macos/).
if(APPLE OR DWELL_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB entry_sources CONFIGURE_DEPENDS ${src}/agent/macos/entry/*.cpp)
add_library(macos_entry STATIC ${entry_sources})
target_link_libraries(macos_entry PUBLIC dwell_options)
dwell_runs_inside(macos_entry)
dwell_tests(SERIAL macos_entry dwell_formats)

find_program(DWELL_CLANG clang++-19)
find_path(DWELL_MACOS_HEADERS mach/mach.h NO_DEFAULT_PATH
  PATHS $ENV{HOME}/.cache/dwell/zig/lib/zig/libc/include/any-macos-any)
if(NOT DWELL_CLANG OR NOT DWELL_MACOS_HEADERS)
  return()
endif()

# clang_object(NAME SOURCE FLAG...)
function(clang_object name source)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.d VERBATIM
    COMMAND ${DWELL_CLANG} -std=c++20 -O1 -fPIC -fno-exceptions -I${src} -I${PROJECT_SOURCE_DIR}/tests ${ARGN}
      -MD -MF ${CMAKE_CURRENT_BINARY_DIR}/${name}.d -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endfunction()
set(here ${CMAKE_CURRENT_SOURCE_DIR}/macos)
set(apple_headers -std=c++17 -nostdlibinc -D__APPLE__ -D__MACH__ -isystem ${DWELL_MACOS_HEADERS})
clang_object(xnu ${src}/record/macos/xnu.cpp ${apple_headers})
clang_object(announce ${src}/agent/macos/announce.cpp ${apple_headers})
clang_object(mach_calls ${here}/mach_calls.cpp ${apple_headers})
clang_object(library ${src}/agent/macos/library.cpp -include ${here}/spawn_attributes.h)

add_library(fake_kernel OBJECT macos/kernel.cpp macos/processes.cpp)
target_link_libraries(fake_kernel PUBLIC dwell_base)
target_include_directories(fake_kernel PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fake_kernel PRIVATE FAKE_DYLD="${CMAKE_CURRENT_BINARY_DIR}/fake_dyld")

add_executable(fake_dyld macos/dyld.cpp ../support/mach_file.cpp mach_calls.o)
target_link_libraries(fake_dyld PRIVATE fake_kernel dwell_unwind ${CMAKE_DL_LIBS})
set_target_properties(fake_dyld PROPERTIES ENABLE_EXPORTS ON)

add_library(macos_library MODULE library.o announce.o)
target_link_libraries(macos_library PRIVATE macos_entry)
target_link_options(macos_library PRIVATE LINKER:--no-gc-sections)
set_target_properties(macos_library PROPERTIES OUTPUT_NAME dwell_agent SUFFIX .dylib LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY lib/dwell)

# These definitions come first, and so take the place of the Linux ones in dwell_record.
file(GLOB recorder_sources CONFIGURE_DEPENDS ${src}/record/macos/*.cpp)
list(FILTER recorder_sources EXCLUDE REGEX "/xnu.cpp$")
add_executable(macos_recorder macos/recorder.cpp ${src}/record/record.cpp ${recorder_sources} xnu.o mach_calls.o)
target_link_libraries(macos_recorder PRIVATE fake_kernel macos_entry dwell_record dwell_analysis)
target_link_options(macos_recorder PRIVATE LINKER:--allow-multiple-definition,--wrap=posix_spawnp)
set_target_properties(macos_recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(mach_tests fake_dyld macos_library macos_recorder)
