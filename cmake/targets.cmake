find_package(PkgConfig REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(APPLE)
  add_link_options(-Wl,-dead_strip)
else()
  add_link_options(-Wl,--gc-sections -Wl,--as-needed)
  # Static LLVM takes the default linker several seconds.
  find_program(DWELL_LLD ld.lld PATHS /usr/lib/llvm-19/bin NO_DEFAULT_PATH)
  if(DWELL_LLD)
    add_link_options(-B/usr/lib/llvm-19/bin -fuse-ld=lld)
  endif()
endif()

add_library(dwell_options INTERFACE)
target_include_directories(dwell_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
if(DWELL_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_compile_options(dwell_options INTERFACE ${sanitizers})
  target_compile_definitions(dwell_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(dwell_options INTERFACE ${sanitizers})
endif()

# Sets `out` to the sources of the current folder, less those under another system's name.
function(dwell_sources out)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(APPLE)
    list(FILTER sources EXCLUDE REGEX "(^|/)linux/")
  else()
    list(FILTER sources EXCLUDE REGEX "(^|/)macos/")
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# dwell_library(NAME [PUBLIC libs...] [PRIVATE libs...]): the current folder as the target dwell_NAME.
function(dwell_library name)
  dwell_sources(sources)
  add_library(dwell_${name} STATIC ${sources})
  target_link_libraries(dwell_${name} PUBLIC dwell_options ${ARGN})
  if(DWELL_SANITIZE)
    target_compile_options(dwell_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# For code that runs inside the profiled program: position-independent, hidden, and with no need of a C++ runtime.
function(dwell_runs_inside target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
endfunction()
