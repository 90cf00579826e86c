#include "record/tick_ledger.h"

#include <algorithm>

namespace dwell {
namespace {

// The amounts come from the program, and may be nonsense.
void add_capped(int64_t& total, int64_t ns) { total = std::min(total + ns, INT64_MAX / 4); }

}  // namespace

void TickLedger::add_unlocated(ThreadId thread, int64_t ns) {
  if (ns > 0) add_capped(by_thread_[thread].unlocated, ns);
}

void TickLedger::add_tick(const Sample& sample, int64_t claim) {
  if (claim > 0) by_thread_[sample.thread].ticks.push_back({sample, claim});
}

void TickLedger::Account::pay(Collector& collector) {
  // Work in step with the tick can hide from it, and must not all land on the few ticks that saw something else.
  constexpr double kMostPerClaim = 3;
  double claims = 0;
  for (const Tick& tick : ticks) claims += tick.claim;
  const double rate = claims > 0 ? std::min(unlocated / claims, kMostPerClaim) : 0;
  for (const Tick& tick : std::exchange(ticks, {})) {
    const int64_t weight = std::min<int64_t>(tick.claim * rate, unlocated);
    if (weight > 0) collector.add_time(tick.sample, weight);
    unlocated -= weight;
  }
}

void TickLedger::settle(Collector& collector) {
  constexpr size_t kEnoughTicks = 8;
  for (auto& [thread, account] : std::exchange(by_thread_, {})) {
    if (account.ticks.size() >= kEnoughTicks) account.pay(collector);
    add_capped(common_.unlocated, account.unlocated);
    common_.ticks.insert(common_.ticks.end(), account.ticks.begin(), account.ticks.end());
  }
  common_.pay(collector);
}

void TickLedger::close(Collector& collector, std::string_view label) {
  // Less than this is rounding.
  constexpr int64_t kLeastWorthShowing = 10'000;
  settle(collector);
  const int64_t rest = std::exchange(common_.unlocated, 0);
  if (rest >= kLeastWorthShowing) collector.add_labelled_time(label, kNone, rest);
}

}  // namespace dwell
