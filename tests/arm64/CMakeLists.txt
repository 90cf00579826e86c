# On an arm64 machine, the other suites test the agent without an emulator.
if(APPLE OR DWELL_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()
dwell_tests(SERIAL dwell_record)

find_program(DWELL_ARM64_CXX aarch64-linux-gnu-g++)
if(DWELL_ARM64_CXX)
  include(ExternalProject)
  ExternalProject_Add(arm64_agents SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/agent BINARY_DIR agent
    CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
      -DCMAKE_CXX_COMPILER=${DWELL_ARM64_CXX} -DCMAKE_CXX_COMPILER_LAUNCHER= -DCMAKE_CXX_FLAGS=-O2 -DDWELL_LLD=
      -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      -DCMAKE_COMPILE_WARNING_AS_ERROR=${CMAKE_COMPILE_WARNING_AS_ERROR}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --parallel 1 BUILD_ALWAYS ON INSTALL_COMMAND "")
  add_dependencies(arm64_tests arm64_agents)
endif()
