// One caller makes 1% of the calls and causes 90% of the work. Then come calls that do nothing.
#define KEEP __attribute__((noinline))

volatile long sink;

KEEP void work(long steps) {
  long value = sink;
  for (long i = 0; i < steps; ++i) __asm__ volatile("imul %0, %0" : "+r"(value));
  sink = value;
}

KEEP void heavy(void) {
  work(891000);
  ++sink;
}

KEEP void light(void) {
  for (int i = 0; i < 99; ++i) work(1000);
}

KEEP void tiny(void) { __asm__ volatile(""); }

KEEP void chatter(void) {
  for (int i = 0; i < 100000; ++i) tiny();
}

int main(void) {
  for (int round = 0; round < 400; ++round) {
    heavy();
    light();
    chatter();
  }
}
