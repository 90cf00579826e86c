#include "record/macos/system_names.h"

#include "base/text.h"
#include "record/agent_feed.h"
#include "record/macos/image_list.h"
#include "wire/heap_records.h"

namespace dwell {

LoadedImage* SystemNames::own_copy(uint64_t header, const Module& module) {
  const std::optional<unwind::MachImage> image = read_mach_image(memory_, header);
  if (!image || !image->is_in_shared_cache) return nullptr;
  if (to_hex(std::string(image->uuid.begin(), image->uuid.end())) != module.build_id) return nullptr;
  std::shared_ptr<LoadedImage>& known = images_[header];
  if (!known) known = std::make_shared<LoadedImage>(memory_, *image, module.path);
  return known.get();
}

bool SystemNames::accept(const wire::RecordView& view, AgentFeed& feed) {
  const auto record = view.as<wire::CachedImageRecord>();
  if (!record) return false;
  AddressSpace* code = feed.code_of(record->process);
  const std::optional<Location> place = code != nullptr ? code->locate(record->header) : std::nullopt;
  // Another thread may have told of it already.
  if (!place || place->function != kNone) return true;
  if (LoadedImage* image = own_copy(record->header, collector_.profile().modules()[place->module])) {
    code->set_locator(record->header,
                      [this, image](uint64_t address) { return image->locate(address, memory_, collector_); });
  }
  return true;
}

}  // namespace dwell
