#include <caml/callback.h>
#include <caml/mlvalues.h>
#include <caml/signals.h>

value through_c(value function) {
  caml_callback(function, Val_unit);
  return Val_unit;
}

value unlocked(value unit) {
  caml_enter_blocking_section();
  for (volatile int count = 0; count < 3000000; ++count) continue;
  caml_leave_blocking_section();
  return unit;
}
