find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19 /opt/homebrew/opt/llvm@19 /usr/local/opt/llvm@19)
find_package(LibLZMA REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

# Static, as the shared library would add about 12 ms to every start.
llvm_map_components_to_libnames(llvm_libraries DebugInfoDWARF Object Demangle MCDisassembler
  X86Disassembler X86Desc X86Info AArch64Disassembler AArch64Desc AArch64Info)
dwell_library(binary PUBLIC dwell_base Threads::Threads PRIVATE dwell_unwind ${llvm_libraries}
  LibLZMA::LibLZMA PkgConfig::libdeflate)
target_include_directories(dwell_binary SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
