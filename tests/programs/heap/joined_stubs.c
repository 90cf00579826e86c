#include <caml/callback.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

value through_c(value function) {
  void* volatile block = malloc(400000);
  caml_callback(function, Val_unit);
  free(block);
  return Val_unit;
}
