#pragma once

#include <memory>
#include <string>

#include "profile/types.h"
#include "wire/ring_reader.h"

namespace dwell {

class AgentFeed;
struct SessionContext;

// The recorder's half of a feature that the agent has beside sampling time. It lasts for one run of the program.
class Extension {
 public:
  virtual ~Extension() = default;

  // Before the program starts. `library` is the agent's file in lib/dwell.
  virtual void prepare(std::string& /*library*/, wire::Settings& /*settings*/) {}
  // False for a record that is not its own.
  virtual bool accept(const wire::RecordView& record, AgentFeed& feed) = 0;
  // Sees each sample before it is kept. False leaves it out.
  virtual bool on_sample(Sample& /*sample*/, const wire::StackHeader& /*header*/, AgentFeed& /*feed*/) { return true; }
  // True if some of the program's time has been left out on purpose, and so is not to be shown as unsampled.
  virtual bool left_time_out() const { return false; }
  // Twice a second, after a drain.
  virtual void settle(AgentFeed& /*feed*/) {}
  // After the last record.
  virtual void close(AgentFeed& /*feed*/) {}
};

// Each is null where the options do not call for it.
std::unique_ptr<Extension> make_heap_extension(const SessionContext& context);
std::unique_ptr<Extension> make_calls_extension(const SessionContext& context);
std::unique_ptr<Extension> make_regions_extension(const SessionContext& context);

}  // namespace dwell
