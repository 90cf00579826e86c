#include <dwell.h>

#include <stdexcept>

void check(int value) {
  DWELL_REGION("check");
  if (value % 2 == 0) throw std::runtime_error("even");
}

int main() {
  for (int value = 0; value < 100; ++value) {
    const dwell::ScopedRegion round("round");
    try {
      check(value);
    } catch (const std::runtime_error&) {
      DWELL_REGION("recover \"<\xff>\"\n");
    }
  }
}
