#define _GNU_SOURCE

#include <caml/mlvalues.h>
#include <caml/version.h>
#include <dlfcn.h>
#include <stdint.h>

/* As in dwell.h, which this package does not need. */
struct dwell_hooks {
  uint64_t (*begin)(const char* name, size_t size, uint64_t allocated);
  void (*end)(uint64_t call, uint64_t allocated);
  void (*count)(const char* name, size_t size, uint64_t amount);
  void (*pause)(int paused, uint64_t allocated);
};

static const struct dwell_hooks* hooks;

/* The runtime's own headers for these also define variables, before 4.10. */
extern double caml_gc_minor_words_unboxed(void);
#if OCAML_VERSION_MAJOR < 5
extern uintnat caml_allocated_words;
#if OCAML_VERSION_MINOR < 10
extern double caml_stat_major_words, caml_stat_promoted_words;
#endif
#endif

/* What Gc.allocated_bytes gives for this domain, without allocating. */
static uint64_t allocated_bytes(void) {
#if OCAML_VERSION_MAJOR >= 5
  const double major = (double)Caml_state->stat_major_words + Caml_state->allocated_words;
  const double promoted = Caml_state->stat_promoted_words;
#elif OCAML_VERSION_MINOR >= 10
  const double major = Caml_state_field(stat_major_words) + caml_allocated_words;
  const double promoted = Caml_state_field(stat_promoted_words);
#else
  const double major = caml_stat_major_words + caml_allocated_words;
  const double promoted = caml_stat_promoted_words;
#endif
  /* Only differences matter, and 0 would mean that there is no reading. */
  return 1 + (uint64_t)(caml_gc_minor_words_unboxed() + major - promoted) * sizeof(value);
}

value dwell_ocaml_find_hooks(value unit) {
  const struct dwell_hooks* (*get_hooks)(void) =
      (const struct dwell_hooks* (*)(void))dlsym(RTLD_DEFAULT, "dwell_hooks_v1");
  (void)unit;
  if (get_hooks != NULL) hooks = get_hooks();
  (void)dlerror();
  return Val_bool(hooks != NULL);
}

value dwell_ocaml_begin(value name) {
  return Val_long(hooks->begin(String_val(name), caml_string_length(name), allocated_bytes()));
}

value dwell_ocaml_end(value call) {
  hooks->end(Long_val(call), allocated_bytes());
  return Val_unit;
}

value dwell_ocaml_count(value name, value amount) {
  hooks->count(String_val(name), caml_string_length(name), Long_val(amount));
  return Val_unit;
}

value dwell_ocaml_pause(value paused) {
  hooks->pause(Bool_val(paused), allocated_bytes());
  return Val_unit;
}
