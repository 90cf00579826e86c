#include "record/linux/linux_thread.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cinttypes>

#include "record/clock.h"
#include "record/linux/proc.h"
#include "unwind/linux/host_registers.h"
#include "unwind/x86_64/frame_pointer_search.h"

namespace dwell {
namespace {

// About how long a running thread takes to stop.
constexpr int64_t kStopPatience = 40'000;

// These go on after a stop as if there had been none, deadline and all.
bool survives_stop(long number) {
  constexpr std::array kCalls = {SYS_nanosleep, SYS_clock_nanosleep, SYS_futex,
                                 SYS_ppoll,     SYS_pselect6,        SYS_wait4,
                                 SYS_waitid,    SYS_rt_sigsuspend,   SYS_restart_syscall};
  return std::ranges::count(kCalls, number) != 0;
}

}  // namespace

LinuxThread::LinuxThread(std::shared_ptr<LinuxProcess> process, int tid, WatchedThreads& watched)
    : process_(std::move(process)),
      tid_(tid),
      watched_(watched),
      schedstat_(open_proc(process_->pid(), fmt::format("task/{}/schedstat", tid))),
      syscall_(open_proc(process_->pid(), fmt::format("task/{}/syscall", tid))),
      activity_(read_activity().value_or(Activity{})) {
  watched_.all.insert(tid);
}

LinuxThread::~LinuxThread() {
  const int64_t deadline = now_ns() + kSecond / 2;
  while (transfer_ && transfer_->advance(*stop_) && now_ns() < deadline) usleep(200);
  resume();
  watched_.all.erase(tid_);
}

std::string LinuxThread::name() {
  const std::string line = read_proc(tid_, "comm");
  return line.substr(0, line.size() - 1);
}

std::optional<LinuxThread::Activity> LinuxThread::read_activity() const {
  Activity activity;
  const int fields = std::sscanf(reread(schedstat_).c_str(), "%" SCNd64 " %" SCNd64 " %" SCNd64, &activity.cpu_ns,
                                 &activity.ready_ns, &activity.time_slices);
  return fields == 3 ? std::optional(activity) : std::nullopt;
}

void LinuxThread::resume() {
  transfer_.reset();
  stop_.reset();
  watched_.stopping.erase(tid_);
}

Sighting LinuxThread::look(bool walk_if_waiting, const Walk& walk) {
  if (transfer_) {
    if (!transfer_->advance(*stop_)) resume();
    return Sighting::kStillWaiting;
  }
  if (stop_) return finish_stop(0, walk);

  const std::optional<Activity> activity = read_activity();
  if (!activity) return Sighting::kGone;
  if (is_seen_ && *activity == activity_) return Sighting::kUnchanged;
  activity_ = *activity;
  is_seen_ = false;
  const std::string call = reread(syscall_);
  if (call.starts_with("running")) return begin_stop(Sighting::kRunning, walk);
  // A zombie has no registers, and a program that has gained privileges does not show them.
  if (call.empty() || call.ends_with(" 0x0 0x0\n")) return Sighting::kGone;
  if (walk_if_waiting) return look_while_asleep(call, walk);
  is_seen_ = true;
  return Sighting::kWaiting;
}

// `call` is the number of the system call, its arguments, sp and pc.
Sighting LinuxThread::look_while_asleep(const std::string& call, const Walk& walk) {
  unwind::Registers registers;
  const size_t pc_start = call.rfind(' ');
  registers.pc = std::stoull(call.substr(pc_start), nullptr, 16);
  registers.set(unwind::kHost.sp, std::stoull(call.substr(call.rfind(' ', pc_start - 1)), nullptr, 16));
  process_->begin_walk(tid_);
  unwind::Stack stack = walk(registers);
  if (stack.stop == StopReason::kMissingRegister && unwind::kHost.cpu == unwind::Cpu::kX86_64) {
    // No frame below the last has saved the frame pointer, so it is still the one that the last set.
    if (const auto fp = unwind::x86_64::search_frame_pointer(process_->unwind_target(), stack.frames.front())) {
      registers.set(unwind::kHost.fp, *fp);
      stack = walk(registers);
    }
  }
  if (read_activity() != activity_) return Sighting::kMissed;
  const bool lacks_registers = stack.stop == StopReason::kMissingRegister;
  if (lacks_registers && survives_stop(std::stol(call))) return begin_stop(Sighting::kWaiting, walk);
  is_seen_ = true;
  return Sighting::kWaiting;
}

Sighting LinuxThread::begin_stop(Sighting sighting, const Walk& walk) {
  stop_ = ThreadStop::request(process_->pid(), tid_);
  if (!stop_) return Sighting::kMissed;
  watched_.stopping.insert(tid_);
  stopped_while_ = sighting;
  return finish_stop(kStopPatience, walk);
}

Sighting LinuxThread::finish_stop(int64_t patience_ns, const Walk& walk) {
  const ThreadStop::State state = stop_->wait(patience_ns);
  if (state == ThreadStop::State::kStopping) return Sighting::kPending;
  if (state == ThreadStop::State::kStopped) {
    process_->begin_walk(tid_);
    walk(unwind::registers_of(stop_->registers()));
    activity_ = read_activity().value_or(activity_);
    is_seen_ = true;
    if (const auto call = stop_->call()) transfer_ = ShortTransfer::of(process_->pid(), tid_, *call);
  }
  if (!transfer_ || !transfer_->advance(*stop_)) resume();
  return state == ThreadStop::State::kStopped ? stopped_while_ : Sighting::kGone;
}

}  // namespace dwell
