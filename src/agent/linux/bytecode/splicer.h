#pragma once

#include "unwind/ocaml/splicer.h"

namespace dwell::agent {

// unwind::BytecodeSplicer for a thread of this process. It is safe in a signal handler.
class BytecodeSplicer {
 public:
  // Give it every walk. It returns `walked` unless this process runs bytecode.
  unwind::Stack splice(const unwind::Stack& walked, const unwind::Registers& registers, const unwind::Target& target);

 private:
  bool make_splicer();

  std::optional<unwind::BytecodeSplicer> splicer_;
};

}  // namespace dwell::agent
