// Has the symbols and the state of OCaml 5's bytecode runtime, stopped in a call to C. The test writes loaded.h from a
// real program: its code, and a return address in each of two functions.

#include "loaded.h"
#include "system.h"

typedef unsigned long Word;

const int* caml_start_code;
Word caml_code_size;
const char** caml_params;
Word caml_state;

static Word fiber[16];
static Word minor_heap[2];
static Word domain[128];

static __attribute__((noinline)) void primitive(struct System* os) {
  const long start = os->cpu_ns();
  while (os->cpu_ns() - start < 600000000) {
    for (volatile int count = 0; count < 50000; ++count) continue;
  }
}

__attribute__((noinline)) void caml_bytecode_interpreter(struct System* os) {
  Word* volatile state = domain;
  state[57] = (Word)&state;
  primitive(os);
  state[57] = 0;
}

int program_main(struct System* os) {
  caml_start_code = kCode;
  caml_code_size = sizeof kCode;
  caml_params = (const char**)os->arguments + 1;
  fiber[0] = (Word)&fiber[5];
  fiber[2] = (Word)&fiber[10];
  fiber[6] = (Word)kCode + IN_INNER;
  fiber[7] = (Word)kCode + IN_OUTER;
  domain[1] = domain[2] = domain[4] = (Word)&minor_heap[0];
  domain[3] = (Word)&minor_heap[1];
  domain[5] = (Word)fiber;
  caml_bytecode_interpreter(os);
  return 0;
}
