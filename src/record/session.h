#pragma once

#include <functional>

#include "record/collector.h"
#include "record/record.h"
#include "record/signal_relay.h"

namespace dwell {

struct SessionContext {
  const RecordOptions& options;
  const std::string& program;  // The command's file.
  Collector& collector;
  SignalRelay& signals;
  std::function<void()> on_started;
};

// Runs the program once, sampling it and its descendants, and returns its status. Each system has its own.
int run_session(const SessionContext& context);

// The same, for --mode instructions.
int run_under_callgrind(const SessionContext& context);

}  // namespace dwell
