// Uses plugin.c both as libfirst.so, which it is linked with, and as libsecond.so, which it loads three times.
#include <dlfcn.h>
#include <stdlib.h>

void serve(void (*callback)(void));

void answer(void) {
  void* volatile block = valloc(1);
  free(block);
}

int main(void) {
  for (int i = 0; i < 10; ++i) serve(answer);
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen("./libsecond.so", RTLD_NOW);
    void (*other)(void (*)(void)) = dlsym(library, "serve_second");
    for (int i = 0; i < 100; ++i) other(answer);
    dlclose(library);
  }
}
