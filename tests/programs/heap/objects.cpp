// Allocates known numbers of bytes through each kind of operator new, and prints them by function.

#include <cstdio>
#include <cstdlib>
#include <new>

namespace {

constexpr long kBytes = 25'600'000;

struct Plain {
  char bytes[64];
};

struct alignas(256) Aligned {
  char bytes[256];
};

template <typename Pointer>
Pointer used(Pointer block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): a statement cannot stand in parentheses.
#define PART(name, size, statement)                                   \
  extern "C" [[gnu::noinline]] void name() {                          \
    for (long count = kBytes / (size); count > 0; --count) statement; \
    std::printf(#name " %ld\n", kBytes);                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

PART(single, 64, delete used(new Plain))
PART(array, 1000, delete[] used(new char[1000]))
PART(aligned, 256, delete used(new Aligned))
PART(without_exception, 64, delete used(new(std::nothrow) Plain))
PART(from_c, 100, std::free(used(std::calloc(1, 100))))

int main() {
  try {
    volatile size_t too_much = size_t{1} << 62;
    used(new char[too_much]);
    return 1;
  } catch (const std::bad_alloc&) {
    single();
  }
  array();
  aligned();
  without_exception();
  from_c();
}
