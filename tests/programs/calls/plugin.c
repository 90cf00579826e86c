volatile int plugin_sink;

__attribute__((noinline)) static void helper(void) { ++plugin_sink; }

__attribute__((constructor)) static void start_plugin(void) {
  helper();
  ++plugin_sink;
}

void serve(void (*callback)(void)) {
  helper();
  callback();
  ++plugin_sink;
}
