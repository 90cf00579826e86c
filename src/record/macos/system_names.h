#pragma once

#include "record/extension.h"
#include "record/macos/loaded_image.h"

namespace dwell {

// Names the frames that an agent finds in the system's libraries, which have no files. Every process has the whole
// shared cache at one address, so this reads dwell's own.
class SystemNames final : public Extension {
 public:
  explicit SystemNames(Collector& collector) : collector_(collector) {}

  bool accept(const wire::RecordView& view, AgentFeed& feed) override;

 private:
  // Null unless dwell has that very build there.
  LoadedImage* own_copy(uint64_t header, const Module& module);

  Collector& collector_;
  xnu::Right task_ = xnu::own_task();
  TaskMemory memory_{task_};
  SharedImages images_;
};

}  // namespace dwell
