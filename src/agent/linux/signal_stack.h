#pragma once

#include <csignal>
#include <span>

namespace dwell::agent {

// A thread's alternate signal stack. The handler needs one, as a fiber may have only a few words to spare, and needs
// it large. So the agent's stands in for any smaller one, and the program is told of its own.
class SignalStack {
 public:
  static constexpr size_t kSize = size_t{256} * 1024;

  explicit SignalStack(void* memory) : own_{.ss_sp = memory, .ss_size = kSize} {}

  void install();
  void uninstall();

  // The program's sigaltstack(). Returns 0, or the error negated.
  int exchange(const stack_t* wanted, stack_t* previous);

 private:
  stack_t own_;
  stack_t programs_ = {.ss_flags = SS_DISABLE};
};

}  // namespace dwell::agent
