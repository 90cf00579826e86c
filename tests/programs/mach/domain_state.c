// What OCaml 5's runtime has on macOS alone.

#include <caml/mlvalues.h>
#include <caml/version.h>

#if OCAML_VERSION_MAJOR >= 5
caml_domain_state* caml_get_domain_state(void) { return Caml_state_opt; }
#endif
