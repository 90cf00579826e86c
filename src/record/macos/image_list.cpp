#include "record/macos/image_list.h"

#include <cstddef>
#include <utility>
#include <vector>

namespace dwell {
namespace {

// The start of dyld_all_image_infos, and dyld_image_info, from <mach-o/dyld_images.h>.
struct DyldList {
  uint32_t version;
  uint32_t count;
  uint64_t images;  // 0 while dyld changes them.
  std::array<uint64_t, 2> unused;
  uint64_t loader;
  std::array<uint64_t, 18> also_unused;
  uint64_t changed_at;
  uint64_t loader_path;
};
static_assert(offsetof(DyldList, loader) == 32 && offsetof(DyldList, changed_at) == 184);

struct DyldImage {
  uint64_t header;
  uint64_t path;
  uint64_t modified_at;
};

}  // namespace

std::optional<unwind::MachImage> read_mach_image(const TaskMemory& memory, uint64_t address) {
  const auto header = memory.value_at<std::array<uint8_t, unwind::MachImage::kHeaderSize>>(address);
  if (!header) return std::nullopt;
  std::vector<uint8_t> commands(unwind::MachImage::size_of_commands({header->data(), header->size()}));
  if (commands.empty() || !xnu::read_memory(memory.task(), address, commands.data(), commands.size())) {
    return std::nullopt;
  }
  return unwind::MachImage::parse({commands.data(), commands.size(), address});
}

void ImageList::refresh() {
  constexpr uint32_t kMostImages = 1 << 16;
  // The list itself moves once, when dyld hands over to its copy in the shared cache.
  const uint64_t address = xnu::image_list_address(memory_.task());
  const std::optional<DyldList> list = address != 0 ? memory_.value_at<DyldList>(address) : std::nullopt;
  if (!list || list->images == 0 || list->count > kMostImages) return;
  const std::array<uint64_t, 4> version = {list->changed_at, list->loader, list->images, list->count};
  if (version == version_) return;

  std::vector<DyldImage> images(list->count);
  if (!xnu::read_memory(memory_.task(), list->images, images.data(), images.size() * sizeof(DyldImage))) return;
  images.push_back({list->loader, list->loader_path});
  version_ = version;
  std::map<uint64_t, Entry> before = std::exchange(by_header_, {});
  for (const DyldImage& image : images) by_header_[image.header] = {image.path, false, before[image.header].image};
}

std::shared_ptr<LoadedImage> ImageList::load(uint64_t header, const Entry& entry) {
  const std::optional<unwind::MachImage> image = read_mach_image(memory_, header);
  if (!image) return nullptr;
  std::shared_ptr<LoadedImage> own = entry.image;
  std::shared_ptr<LoadedImage>& known = image->is_in_shared_cache ? (*shared_)[header] : own;
  if (!known || known->image().uuid != image->uuid || known->code().text.size == 0) {
    known = std::make_shared<LoadedImage>(memory_, *image, memory_.text_at(entry.path_address));
  }
  if (known->bytecode_runtime()) bytecode_runtime_ = known->bytecode_runtime();
  return known;
}

LoadedImage* ImageList::image_at(uint64_t address) {
  const auto after = by_header_.upper_bound(address);
  if (after == by_header_.begin()) return nullptr;
  auto& [header, entry] = *std::prev(after);
  if (!std::exchange(entry.is_checked, true)) entry.image = load(header, entry);
  return entry.image && entry.image->code().text.contains(address) ? entry.image.get() : nullptr;
}

const unwind::Code* ImageList::find(uint64_t address) {
  const LoadedImage* image = image_at(address);
  return image != nullptr ? &image->code() : nullptr;
}

}  // namespace dwell
