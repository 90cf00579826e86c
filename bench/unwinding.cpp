// Prints nanoseconds a frame for a warm walk: dwell's from scratch, dwell's with the last stack kept, and libunwind's.

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <link.h>
#include <ucontext.h>

#include <cstdio>
#include <ctime>
#include <vector>

#include "unwind/linux/elf_image.h"
#include "unwind/linux/host_registers.h"
#include "unwind/unwinder.h"

namespace dwell::unwind {
namespace {

class ThisProcess final : public CodeMap, public Memory {
 public:
  ThisProcess() {
    const auto add = [](dl_phdr_info* file, size_t, void* all) {
      const ElfImage image = ElfImage::loaded({file->dlpi_phdr, file->dlpi_phnum}, file->dlpi_addr, 0);
      for (const Elf64_Phdr& segment : image.segments()) {
        if (ElfImage::is_code(segment)) static_cast<std::vector<Code>*>(all)->push_back(image.code_in(segment));
      }
      return 0;
    };
    dl_iterate_phdr(add, &code_);
  }

  const Code* find(uint64_t address) override {
    for (const Code& code : code_) {
      if (code.text.contains(address)) return &code;
    }
    return nullptr;
  }

 private:
  // As the agent sees a thread's stack: one window.
  Bytes bytes_around(uint64_t address) override {
    const uint64_t start = address - 4096;
    return {reinterpret_cast<const uint8_t*>(start), 1 << 20, start};
  }

  std::vector<Code> code_;
};

template <typename Walk>
void print_cost(const Walk& walk) {
  constexpr int kWalks = 50'000;
  size_t frames = 0;
  const std::clock_t start = std::clock();
  for (int count = 0; count < kWalks; ++count) frames += walk();
  std::printf("%.2f ", 1e9 * (std::clock() - start) / CLOCKS_PER_SEC / frames);
}

void measure() {
  static RuleCache rules;
  ThisProcess process;
  std::vector<Frame> frames(1024);
  Unwinder unwinder({kHost, process, process}, rules, frames);
  ucontext_t context;
  getcontext(&context);
  const Registers registers = registers_of(context.uc_mcontext);
  print_cost([&] {
    unwinder.forget();
    return unwinder.walk(registers).frames.size();
  });
  print_cost([&] { return unwinder.walk(registers).frames.size(); });
  std::vector<void*> addresses(1024);
  print_cost([&] { return unw_backtrace(addresses.data(), addresses.size()); });
  std::puts("");
}

// A different function for each frame.
template <int Depth>
[[gnu::noinline]] void descend() {
  [[maybe_unused]] volatile char room[1 + Depth % 7 * 16];
  room[0] = 0;
  if constexpr (Depth == 0) {
    measure();
  } else {
    descend<Depth - 1>();
  }
  room[0] = 1;
}

}  // namespace
}  // namespace dwell::unwind

int main() { dwell::unwind::descend<50>(); }
