# The macOS recorder, built for Linux, and the inserted libraries as macOS has them, against a stand-in for the kernel
# and dyld (in macos/). The target lint_macos runs clang-tidy on the files that need Apple's headers.
add_custom_target(lint_macos)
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

# apple_object(NAME SOURCE): compiled for Linux with Apple's headers.
function(apple_object name source)
  set(flags -std=c++17 -nostdlibinc -D__APPLE__ -D__MACH__ -isystem ${DWELL_MACOS_HEADERS} -fno-exceptions
    -I${src} -I${PROJECT_SOURCE_DIR}/tests)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.d VERBATIM
    COMMAND ${DWELL_CLANG} ${flags} -O1 -fPIC
      -MD -MF ${CMAKE_CURRENT_BINARY_DIR}/${name}.d -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(TARGET lint_macos POST_BUILD VERBATIM COMMAND clang-tidy-19 --quiet ${source} -- ${flags})
endfunction()
apple_object(xnu ${src}/record/macos/xnu.cpp)
apple_object(mach_calls ${CMAKE_CURRENT_SOURCE_DIR}/macos/mach_calls.cpp)

set(cross_macos ${PROJECT_SOURCE_DIR}/scripts/cross_macos.sh)
add_custom_target(macos_libraries VERBATIM COMMAND ${cross_macos} --agents ${CMAKE_CURRENT_BINARY_DIR}/agents
  COMMAND ${CMAKE_COMMAND} -E copy_directory agents/lib lib)
add_custom_command(TARGET lint_macos POST_BUILD VERBATIM
  COMMAND ${cross_macos} --lint-agents ${CMAKE_CURRENT_BINARY_DIR}/agents)

add_library(fake_kernel OBJECT macos/images.cpp macos/kernel.cpp macos/processes.cpp ../support/mach_file.cpp)
target_link_libraries(fake_kernel PUBLIC dwell_base dwell_unwind)
target_include_directories(fake_kernel PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fake_kernel PRIVATE FAKE_DYLD="${CMAKE_CURRENT_BINARY_DIR}/fake_dyld")

add_executable(fake_dyld macos/binder.cpp macos/disguise.cpp macos/dyld.cpp macos/libsystem.cpp mach_calls.o)
target_link_libraries(fake_dyld PRIVATE fake_kernel ${CMAKE_DL_LIBS})
set_target_properties(fake_dyld PROPERTIES ENABLE_EXPORTS ON)

# These definitions come first, and so take the place of the Linux ones in dwell_record.
file(GLOB recorder_sources CONFIGURE_DEPENDS ${src}/record/macos/*.cpp ${src}/record/doctor/macos/*.cpp)
list(FILTER recorder_sources EXCLUDE REGEX "/xnu.cpp$")
add_executable(macos_recorder macos/recorder.cpp ${src}/record/record.cpp ${recorder_sources} xnu.o mach_calls.o)
target_link_libraries(macos_recorder PRIVATE fake_kernel macos_entry dwell_record dwell_analysis)
target_link_options(macos_recorder PRIVATE LINKER:--allow-multiple-definition,--wrap=posix_spawnp)
set_target_properties(macos_recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(mach_tests fake_dyld macos_libraries macos_recorder)
