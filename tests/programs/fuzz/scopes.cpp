// As many kinds of debug information as a small file can hold.

extern "C" int imported(int);

namespace outer {
namespace {

struct Box {
  struct Lid;
  static int open(int n) { return imported(n) + n; }
};

struct Box::Lid {
  __attribute__((noinline)) static int lift(int n) { return n > 9 ? imported(open(n)) * 2 : n; }
};

}  // namespace

template <typename Number>
Number twice(Number n) {
  return [n] { return Box::Lid::lift(n) + Box::open(n); }();
}

}  // namespace outer

extern "C" int run(int n) { return outer::twice(n) + imported(3); }
