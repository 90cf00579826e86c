#include "agent/linux/thread_sampler.h"

#include <sys/prctl.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"
#include "agent/stack_sending.h"
#include "unwind/linux/host_registers.h"

namespace dwell::agent {
namespace {

using wire::SampleKind;
using wire::Trigger;

constinit unwind::RuleCache rules;

// Where the event sees everything, ticks serve only to notice that the program has closed it.
constexpr int64_t kWatchdogInterval = 20'000'000;
constexpr int64_t kEveryTick = 1000;

bool samples_time() { return process.ring->settings.period_ns != 0; }

// Updates a reading of a clock, and returns by how much.
int64_t advance(int64_t& reading, clockid_t clock) {
  const int64_t before = std::exchange(reading, read_clock(clock));
  return reading - before;
}

}  // namespace

ThreadSampler::ThreadSampler(void* signal_stack_memory, std::span<unwind::Frame> frames)
    : signal_stack(signal_stack_memory), unwinder_({unwind::kHost, code_, memory_}, rules, frames) {}

void ThreadSampler::prepare(int tid, uint64_t stack_top, uint64_t stack_size) {
  tid_ = tid;
  region = 0;
  memory_.set_stack(stack_top, stack_size);
  if (samples_time()) event_.open(tid);
}

void ThreadSampler::start() {
  serial_ = process.ring->next_serial();
  code_.reset(serial_);
  unwinder_.forget();
  samples_ = depth_ = unlocated_ns_ = last_pause_ns_ = 0;
  report(false);
  started_ns_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  resume();
}

void ThreadSampler::restart_after_fork() {
  disown();
  tid_ = kernel(SYS_gettid);
  if (samples_time()) event_.open(tid_);
  start();
}

void ThreadSampler::pause() {
  running_ = false;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  ticks_.stop();
  event_.stop();
}

void ThreadSampler::resume() {
  if (!samples_time()) return;
  ticked_cpu_ns_ = read_clock(kTickedCpuClock);
  ticked_user_ns_ = read_clock(kTickedUserClock);
  const int64_t now = last_signal_ns_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const int64_t period = schedule_.start(now, mean_gap(now), read_clock(CLOCK_MONOTONIC) ^ uint64_t{serial_} << 40);
  if (!event_.is_open()) schedule_.account_from(now);
  running_ = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (event_.is_open()) event_.start(period);
  const int64_t slow_rate = process.ring->settings.period_ns > 10'000'000 ? process.ring->settings.period_ns : 0;
  ticks_.start(std::max(slow_rate, trigger() == Trigger::kPerf ? kWatchdogInterval : kEveryTick));
}

void ThreadSampler::disarm() {
  // A child of fork may hold the event open, so closing it is not enough.
  pause();
  event_.close();
}

void ThreadSampler::disown() {
  running_ = false;
  ticks_.forget();
  event_.close();
}

Trigger ThreadSampler::trigger() const {
  if (!event_.is_open()) return Trigger::kTicks;
  return event_.sees_kernel() ? Trigger::kPerf : Trigger::kPerfAndTicks;
}

// A run starts fast, so that one of a few milliseconds has a profile, and so does each thread, more gently.
// A very deep stack is sampled less often, so that the program keeps most of its time.
int64_t ThreadSampler::mean_gap(int64_t now) const {
  const wire::Settings& settings = process.ring->settings;
  int64_t gap = settings.period_ns;
  if (settings.start_fast) {
    const int64_t for_run = 100'000 + 1000 * process.ring->samples.load(std::memory_order_relaxed);
    gap = std::min({gap, for_run, 250'000 + (now - started_ns_) / 8});
  }
  return std::max<int64_t>({gap, static_cast<int64_t>(depth_) * 50, 10'000});
}

void ThreadSampler::report(bool ends) {
  const bool was_running = std::exchange(running_, false);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (was_running && trigger() != Trigger::kPerf) {
    const int64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    unlocated_ns_ += event_.is_open() ? schedule_.take_missed(now) : schedule_.account_to(now);
  }
  wire::ThreadRecord record = {
      process.serial, serial_, tid_, trigger(), static_cast<uint8_t>(ends), std::exchange(unlocated_ns_, 0)};
  kernel(SYS_prctl, PR_GET_NAME, record.name.data());
  wire::send(*process.ring, record);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  running_ = was_running;
}

ThreadSampler::Weight ThreadSampler::weigh_event(int64_t now) {
  const Schedule::Share share = schedule_.on_timer(now, mean_gap(now), event_.sees_kernel());
  if (share.new_period) event_.set_period(*share.new_period);
  if (event_.sees_kernel()) return {SampleKind::kTimed, share.latest};
  unlocated_ns_ += share.earlier + (share.at_point ? 0 : share.latest);
  return {SampleKind::kTimed, share.at_point ? share.latest : 0};
}

ThreadSampler::Weight ThreadSampler::weigh_tick(int64_t now) {
  const int64_t cpu = advance(ticked_cpu_ns_, kTickedCpuClock);
  const int64_t user = advance(ticked_user_ns_, kTickedUserClock);
  if (!event_.is_open()) {
    unlocated_ns_ += schedule_.account_to(now);
    return {SampleKind::kTick, cpu};
  }
  const int64_t missed = schedule_.take_missed(now);
  if (missed != 0 && !event_.is_intact()) {
    event_.open(tid_);
    resume();
    return {SampleKind::kTimed, missed};
  }
  if (event_.sees_kernel()) return {SampleKind::kTimed, missed};
  unlocated_ns_ += missed;
  return {SampleKind::kTick, cpu - user};
}

void ThreadSampler::on_signal(TrapSource source, const mcontext_t& context) {
  if (!running_) return;
  if (!process.is_recording()) return disarm();
  const int64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);

  // Only a system call delays the signal for long, or a mask that the agent did not see being set.
  const int64_t silence = now - std::exchange(last_signal_ns_, now);
  const int64_t expected = kWatchdogInterval + 2 * mean_gap(now);
  if (silence > 2 * expected && read_clock(kTickedUserClock) - ticked_user_ns_ > silence / 2 + expected / 2) {
    const int64_t weight = schedule_.account_to(now);
    resume();
    return send_sample({SampleKind::kOverdue, weight}, context);
  }
  const Weight weight = source == TrapSource::kPerfEvent ? weigh_event(now) : weigh_tick(now);
  if (weight.ns <= 0) return;
  send_sample(weight, context);

  constexpr size_t kDeepEnoughToNotice = 2000;
  if (source != TrapSource::kPerfEvent || depth_ < kDeepEnoughToNotice) return;
  const int64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (const std::optional<int64_t> period = schedule_.skip_pause(now, end)) {
    event_.set_period(*period);
    last_pause_ns_ = end - now;
  }
}

std::optional<std::span<const unwind::Frame>> ThreadSampler::walk(const unwind::Registers& registers,
                                                                  wire::StackHeader& header) {
  uint64_t sp = 0;
  registers.get(unwind::kHost.sp, sp);
  memory_.note_stack_pointer(sp);
  code_.begin_walk();
  const unwind::Stack stack = bytecode_.splice(unwinder_.walk(registers), registers, {unwind::kHost, code_, memory_});
  depth_ = stack.frames.size();
  header = {serial_, static_cast<uint32_t>(stack.unchanged), read_clock(CLOCK_MONOTONIC), region,
            static_cast<uint8_t>(stack.stop)};
  header.paused = process.paused.load(std::memory_order_relaxed);
  header.cpu_ns = last_signal_ns_;
  if (code_.is_announced()) return stack.frames.subspan(stack.unchanged);
  unwinder_.forget();
  return std::nullopt;
}

bool ThreadSampler::send_frames(wire::RecordWriter& writer, std::span<const unwind::Frame> frames) {
  wire::Ring& ring = *process.ring;
  if (!writer) {
    if (kernel(SYS_kill, ring.settings.recorder_pid, 0) == -ESRCH) ring.closed = true;
    unwinder_.forget();
    return false;
  }
  complete_sample(ring, writer, frames);
  if (is_time_to_send_name(++samples_)) report(false);
  return true;
}

void ThreadSampler::send_sample(Weight weight, const mcontext_t& context) {
  unwind::Registers registers = unwind::registers_of(context);
  if (mode_hooks.translate_sample != nullptr) mode_hooks.translate_sample(registers);
  send_with_stack(
      wire::SampleRecord{{}, weight.ns, std::exchange(unlocated_ns_, 0), std::exchange(last_pause_ns_, 0), weight.kind},
      registers);
}

}  // namespace dwell::agent
