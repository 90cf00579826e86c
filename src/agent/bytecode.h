#pragma once

#include "unwind/ocaml/splicer.h"
#include "wire/records.h"

namespace dwell::agent {

// Each system defines these two. The second completes the record with the process and the program's file, and sends it.
bool runs_bytecode();
bool announce_bytecode(wire::MappingRecord record, bool is_embedded);

// The runtime's name for its program, after any search of PATH. Null if it has none.
const char* bytecode_file_name();

// unwind::BytecodeSplicer for a thread of this process. On Linux it is safe in a signal handler.
class BytecodeSplicer {
 public:
  // Give it every walk. It returns `walked` unless this process runs bytecode.
  unwind::Stack splice(const unwind::Stack& walked, const unwind::Registers& registers, const unwind::Target& target);

 private:
  bool make_splicer();

  std::optional<unwind::BytecodeSplicer> splicer_;
};

}  // namespace dwell::agent
