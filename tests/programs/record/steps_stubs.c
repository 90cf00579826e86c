#include <caml/mlvalues.h>
#include <signal.h>

value stop(value unit) {
  raise(SIGSTOP);
  return unit;
}
