#pragma once

// What sampling from outside needs of an operating system.

#include <functional>
#include <memory>
#include <string>

#include "record/collector.h"
#include "record/outside/remote_bytecode.h"
#include "unwind/unwinder.h"

namespace dwell {

struct SessionContext;

class TargetProcess {
 public:
  virtual ~TargetProcess() = default;

  virtual int pid() const = 0;
  // Of its program, which an exec may change.
  virtual const std::string& name() const = 0;
  // It lasts as long as this object. All of its code needs an identity, as the rules of all processes share a cache.
  virtual unwind::Target unwind_target() = 0;
  // The unnamed location of an address from the latest walk.
  virtual Location locate(uint64_t address, Collector& collector) = 0;

  // OCaml's bytecode runtime, if the latest walk could have met it. Its interpreter must have a size.
  virtual std::optional<unwind::OCamlSymbols> bytecode_runtime() const = 0;
  virtual ProcessPaths paths() const = 0;

  RemoteBytecode bytecode;
};

enum class Sighting {
  kGone,
  kUnchanged,     // It has not run since the last look.
  kStillWaiting,  // The same, and it is blocked.
  kRunning,
  kWaiting,
  kMissed,   // It has run, but could not be seen this time.
  kPending,  // It has been asked to stop. Look again soon, as it may stand still until then.
};

class TargetThread {
 public:
  using Walk = std::function<unwind::Stack(const unwind::Registers&)>;

  // Leaves the thread running.
  virtual ~TargetThread() = default;

  virtual int64_t id() const = 0;
  virtual std::string name() = 0;
  // As of the latest look; before any, as of its discovery.
  virtual int64_t cpu_ns() const = 0;
  // The same, with the time for which it was ready but had no processor, if the system tells that.
  virtual int64_t busy_ns() const { return cpu_ns(); }

  // For kRunning, and for kWaiting if `walk_if_waiting`, it has called `walk` while the stack stood still. It may call
  // it more than once: the last call counts.
  virtual Sighting look(bool walk_if_waiting, const Walk& walk) = 0;
};

struct FoundThread {
  std::shared_ptr<TargetProcess> process;
  std::unique_ptr<TargetThread> thread;
};

class TargetFinder {
 public:
  virtual ~TargetFinder() = default;

  // Adds a process and its descendants. Throws Error, naming the cause and the fix, if the system refuses.
  virtual void follow(int pid) = 0;
  // For a process that follow() has refused: a way to have the system's own tool record it, if there is one.
  virtual std::function<void(const SessionContext&)> other_sampler(int /*pid*/) { return nullptr; }
  // Of the program that a followed process runs.
  virtual std::string name_of(int pid) const = 0;
  // The threads that have not been returned before. It is called for each round of samples.
  virtual std::vector<FoundThread> new_threads() = 0;
  // After a round's last look. Until then, the finder may keep a process stopped.
  virtual void end_round() {}
  // Whether dwell's wait for this process could take a stop that belongs to the sampler.
  virtual bool is_stopping(int /*pid*/) const { return false; }
};

// Each system defines this.
std::unique_ptr<TargetFinder> make_target_finder();

}  // namespace dwell
