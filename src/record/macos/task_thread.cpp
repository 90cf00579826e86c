#include "record/macos/task_thread.h"

namespace dwell {

bool TaskThread::walk_stack(const Walk& walk) {
  xnu::ThreadRegisters state = {};
  if (!task_->hold() || !xnu::read_registers(state_->port, state)) return false;
  unwind::Registers registers;
  registers.pc = state.pc;
  for (unsigned number = 0; number < state.count; ++number) registers.set(number, state.values[number]);
  walk(registers);
  return true;
}

Sighting TaskThread::look(bool walk_if_waiting, const Walk& walk) {
  if (!state_->is_alive) return Sighting::kGone;
  const xnu::ThreadStatus& status = state_->status;
  // A running thread's clock lags until it leaves its processor, so only a waiting one's shows that nothing changed.
  if (!status.is_running && was_waiting_ && status.cpu_ns == cpu_ns_) return Sighting::kStillWaiting;
  if ((status.is_running || walk_if_waiting) && !walk_stack(walk)) return Sighting::kMissed;
  cpu_ns_ = status.cpu_ns;
  was_waiting_ = !status.is_running;
  return status.is_running ? Sighting::kRunning : Sighting::kWaiting;
}

}  // namespace dwell
