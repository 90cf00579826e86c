// Functions with every shape of frame, for unwinding at each of their instructions.

#ifdef DWARF_ONLY
// A compact encoding cannot say this (it is DW_CFA_nop), so the function gets an entry in __eh_frame.
#define TABLES __asm__(".cfi_escape 0")
#else
#define TABLES (void)0
#endif
#define FUNCTION __attribute__((noinline)) long

typedef long (*Callback)(long);
long imported(long);
volatile long sink;
Callback volatile callback;

FUNCTION leaf(long x) { return x * 3 + sink; }

FUNCTION leaf_with_array(long x) {
  TABLES;
  volatile long cells[40];
  for (int i = 0; i < 8; ++i) cells[i * 5] = x + i;
  return cells[(x & 7) * 5];
}

FUNCTION leaf_with_many_values(long x) {
  TABLES;
  const long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink, i = sink, j = sink;
  const long k = sink, l = sink, m = sink, n = sink, o = sink, p = sink, q = sink, r = sink, s = sink, t = sink;
  sink = x;
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g, sink = h, sink = i, sink = j;
  sink = k, sink = l, sink = m, sink = n, sink = o, sink = p, sink = q, sink = r, sink = s, sink = t;
  return x;
}

FUNCTION saves_two(long x) {
  TABLES;
  const long a = leaf(x);
  return leaf(a) * a + x;
}

FUNCTION saves_all(long x) {
  TABLES;
  const long a = leaf(x), b = leaf(a + 1), c = leaf(b + 2), d = leaf(c + 3), e = leaf(d + 4), f = leaf(e + 5);
  const long g = leaf(f + 6), h = leaf(g + 7), i = leaf(h + 8), j = leaf(i + 9), k = saves_two(j);
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g, sink = h, sink = i, sink = j;
  return k + x;
}

FUNCTION saves_floats(long x) {
  TABLES;
  const double a = (double)leaf(x), b = (double)leaf(x + 1);
  return (long)(a * (double)leaf(2) + b * a);
}

FUNCTION large_frame(long x) {
  TABLES;
  volatile char bytes[70000];
  bytes[x] = 1;
  return leaf(bytes[x]) + x;
}

FUNCTION variable_frame(long x) {
  TABLES;
  volatile char bytes[x + 9];
  bytes[x] = 1;
  return saves_two(bytes[x]) + x;
}

FUNCTION aligned_frame(long x) {
  TABLES;
  _Alignas(128) volatile char bytes[200];
  bytes[x] = 1;
  return leaf(bytes[x]) + x;
}

FUNCTION takes_eleven(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
  return a + b + c + d + e + f + g + h + i + j + leaf(k);
}

FUNCTION passes_on_stack(long x) {
  const long y = leaf(x);
  return takes_eleven(1, 2, 3, 4, 5, 6, x, y, x, y, x) + y;
}

FUNCTION exits_early(long x) {
  if (x & 1) return x;
  return saves_two(x) + leaf(x);
}

FUNCTION tail_calls(long x) {
  TABLES;
  if (x == 0) return leaf(x);
  const long a = saves_two(x);
  return leaf_with_array(a + x);
}

FUNCTION tail_calls_pointer(long x) {
  if (x == 1) return callback(x);
  const long a = leaf(x);
  return callback(a + leaf(x));
}

FUNCTION only_forwards(long x) { return callback(x + 1); }

FUNCTION switches(long x) {
  TABLES;
  const long a = leaf(x);
  switch (x) {
    case 0:
      return leaf(a) + 1;
    case 1:
      return saves_two(a) * a;
    case 2:
      return callback(a);
    case 3:
      return exits_early(a) - a;
    case 4:
      return a;
    case 5:
      return leaf_with_array(a) ^ a;
    default:
      return 0;
  }
}

FUNCTION switches_first(long x) {
  switch (x) {
    case 0:
      return leaf(7);
    case 1:
      return saves_two(x);
    case 2:
      return sink;
    case 3:
      return exits_early(4);
    case 4:
      return leaf_with_array(9);
    default:
      return 0;
  }
}

FUNCTION interprets(long x) {
  TABLES;
  void* volatile steps[3];
  steps[0] = &&first, steps[1] = &&second, steps[2] = &&third;
  x = leaf(x);
  goto* steps[0];
first:
  x += sink;
  goto* steps[1];
second:
  x = leaf(x);
  goto* steps[2];
third:
  return x + 1;
}

FUNCTION recurses(long x) { return x < 2 ? leaf(x) : recurses(x - 1) * recurses(x - 2) + sink; }

__attribute__((noinline, noreturn)) void finish(void) {
  sink = leaf(1);
  __builtin_trap();
}

FUNCTION never_returns(long x) {
  TABLES;
  sink = leaf(x);
  finish();
}

FUNCTION run(void) {
  callback = saves_two;
  for (long x = 0; x < 7; ++x) {
    sink = leaf_with_many_values(x) + saves_all(x) + saves_floats(x) + large_frame(x) + variable_frame(x);
    sink = aligned_frame(x) + passes_on_stack(x) + exits_early(x) + tail_calls(x) + tail_calls_pointer(x);
    sink = only_forwards(x) + switches(x) + switches_first(x) + interprets(x) + recurses(x & 3);
    imported(x);
    sink = 0;
  }
  return never_returns(1) + 1;
}
