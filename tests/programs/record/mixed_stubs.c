#include "truth.h"

#include <caml/callback.h>
#include <caml/mlvalues.h>

value truth_cpu_ns(value unit) {
  (void)unit;
  return Val_long(cpu_ns());
}

value truth_tell(value name, value ns) {
  tell(String_val(name), Long_val(ns));
  return Val_unit;
}

value call_back(value closure) {
  caml_callback(closure, Val_unit);
  NO_TAIL_CALL();
  return Val_unit;
}
