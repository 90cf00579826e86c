// Throws and rethrows through counted functions, some of them virtual.
#include <cstdio>
#include <memory>
#include <stdexcept>

#define KEEP __attribute__((noinline))

long checks, descents, relays, releases, caught, areas;

struct Guard {
  KEEP ~Guard() { ++releases; }
};

struct Shape {
  virtual ~Shape() = default;
  virtual double area(double scale) const = 0;
};

struct Square : Shape {
  KEEP double area(double scale) const override {
    ++areas;
    return scale * scale;
  }
};

namespace ledger {

KEEP void check(int value) {
  ++checks;
  if (value % 3 == 0) throw std::runtime_error("three");
}

KEEP void descend(int depth, int value) {
  ++descents;
  const Guard guard;
  depth == 0 ? check(value) : descend(depth - 1, value);
}

KEEP void relay(int value) {
  ++relays;
  try {
    descend(value % 7, value);
  } catch (...) {
    ++caught;
    throw;
  }
}

}  // namespace ledger

int main() {
  const Square square;
  const Shape* volatile shape = &square;
  double sum = 0;
  for (int value = 0; value < 9000; ++value) {
    try {
      ledger::relay(value);
    } catch (const std::runtime_error&) {
      sum += shape->area(0.5);
    }
  }
  if (caught != 3000 || sum != 750) return 1;
  std::printf("ledger::check %ld\nledger::descend %ld\nmain>ledger::relay %ld\n", checks, descents, relays);
  std::printf("ledger::relay>ledger::descend %ld\nGuard::~Guard %ld\nSquare::area %ld\n", relays, releases, areas);
}
