// Built twice with different NAMEs of one length, so that both copies have the same layout.
#include "truth.h"

PART void NAME(long ns) { burn(ns); }

void run(long ns) {
  NAME(ns);
  NO_TAIL_CALL();
}
