#pragma once

// The agent keeps SIGTRAP handled and unblocked, whatever the program does. The program's own action and mask for it
// are kept here, reported back to it, and applied to every SIGTRAP that is not the agent's.

#include <csignal>

namespace dwell::agent {

void take_over_trap_signal();
bool owns_trap_signal();

// The program's sigaction() and pthread_sigmask().
int exchange_action(int number, const struct sigaction* wanted, struct sigaction* previous);
int exchange_mask(int how, const sigset_t* wanted, sigset_t* previous);

// The calling thread's part of the program's view.
bool program_blocks_trap();
bool has_pending_trap();
void inherit_trap_mask(bool blocked);
void forget_pending_trap();

// Makes the program's view real while it lasts, for exec to pass on.
class RealTrapState {
 public:
  RealTrapState();
  RealTrapState(const RealTrapState&) = delete;
  RealTrapState& operator=(const RealTrapState&) = delete;
  ~RealTrapState();

 private:
  bool blocked_;
  bool ignored_;
};

}  // namespace dwell::agent
