#include "agent/macos/heap/own_images.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "agent/heap/host.h"
#include "agent/own_memory.h"
#include "unwind/identity.h"

namespace dwell::agent {
namespace {

using unwind::MachImage;
using unwind::MachTables;

// Their room follows, in the same pages.
struct MappedTables {
  size_t size;
  MachTables tables;
};

// Only dyld's calls change the list, and it makes them one at a time.
struct ListedImage {
  uint64_t header = 0;
  std::atomic<uint64_t> size = 0;  // Of its code; 0 while the entry is free. It is set last.
  const char* path = nullptr;
  uint32_t identity = 0;
  std::atomic<MappedTables*> mapped = nullptr;

  bool contains(uint64_t address) const {
    const uint64_t known_size = size;
    return address - header < known_size;
  }
};

constinit std::array<ListedImage, 4096> listed_images;
constinit std::atomic<size_t> listed_count = 0;
constinit bool has_launched = false;

std::span<ListedImage> image_list() { return {listed_images.data(), listed_count}; }

unwind::Bytes bytes_in(const unwind::AddressRange& range) { return own_bytes(range.address, range.end()); }

std::optional<MachImage> image_at(uint64_t header) {
  return MachImage::parse(bytes_in({header, MachImage::size_of_commands(bytes_in({header, MachImage::kHeaderSize}))}));
}

bool announce_image(const MachImage& image, const char* path) {
  wire::MappingRecord record = {host::process_serial(), 0, image.text.address, image.text.end(), image.slide};
  record.is_program = image.is_program;
  std::ranges::copy(image.uuid, record.build_id.begin());
  if (image.uuid != decltype(image.uuid){}) record.build_id_size = image.uuid.size();
  if (wire::send(host::ring(), record, path) == 0) return false;
  if (image.is_in_shared_cache) wire::send(host::ring(), wire::CachedImageRecord{record.process, record.start});
  return true;
}

// A process may have hundreds of the system's libraries and allocate in few, so they are indexed and announced on first
// use. Threads that meet here each do the work, and one of them wins.
const MachTables* tables_of(ListedImage& listed) {
  MappedTables* known = listed.mapped;
  if (known != nullptr) return &known->tables;
  const MachImage image = *image_at(listed.header);
  const unwind::Bytes text = bytes_in(image.text);
  const unwind::Bytes starts = bytes_in(image.function_starts);
  const size_t size = sizeof(MappedTables) + sizeof(uint64_t) * MachTables::words_for(image, text, starts);
  auto* const fresh = reinterpret_cast<MappedTables*>(reserve_memory(size));
  if (fresh == nullptr) return nullptr;
  new (fresh) MappedTables{size, {image, text, starts, listed.identity, reinterpret_cast<uint64_t*>(fresh + 1)}};
  if (announce_image(image, listed.path) && listed.mapped.compare_exchange_strong(known, fresh)) return &fresh->tables;
  munmap(fresh, size);
  return known != nullptr ? &known->tables : nullptr;
}

void list_image(uint64_t header, const char* path) {
  static constinit uint64_t loads = 0;
  const std::optional<MachImage> image = image_at(header);
  const size_t index = std::ranges::find(image_list(), 0U, &ListedImage::header) - image_list().begin();
  if (!image || index == listed_images.size()) return;
  ListedImage& listed = listed_images[index];
  listed.header = header;
  listed.path = path;
  listed.identity = has_launched && !image->is_in_shared_cache ? unwind::identity_from(2 * ++loads) : 0;
  listed.size = image->text.size;
  if (index == listed_count) ++listed_count;
  // Memprof may name code in it that no walk has met.
  if (!image->is_in_shared_cache) tables_of(listed);
}

void on_image_added(const mach_header* header, intptr_t /*slide*/) {
  Dl_info file = {};
  if (!host::is_recording() || dladdr(header, &file) == 0 || file.dli_fname == nullptr) return;
  list_image(reinterpret_cast<uint64_t>(header), file.dli_fname);
}

// No thread has a frame in it any more, so no walk is using its tables.
void on_image_removed(const mach_header* header, intptr_t /*slide*/) {
  const auto listed = std::ranges::find(image_list(), reinterpret_cast<uint64_t>(header), &ListedImage::header);
  if (listed == image_list().end()) return;
  const uint64_t end = listed->header + listed->size.exchange(0);
  wire::send(host::ring(), wire::MappingRecord{host::process_serial(), 0, listed->header, end});
  if (MappedTables* mapped = listed->mapped.exchange(nullptr)) munmap(mapped, mapped->size);
  listed->header = 0;
}

// dyld does not tell of itself, but has the first frame of the main thread.
void list_loader() {
  constexpr size_t kLoadAddressInList = 32;
  task_dyld_info_data_t info = {};
  mach_msg_type_number_t count = TASK_DYLD_INFO_COUNT;
  if (task_info(mach_task_self(), TASK_DYLD_INFO, reinterpret_cast<task_info_t>(&info), &count) != KERN_SUCCESS) return;
  list_image(*reinterpret_cast<const uint64_t*>(info.all_image_info_addr + kLoadAddressInList), "/usr/lib/dyld");
}

}  // namespace

void watch_images() {
  _dyld_register_func_for_add_image(on_image_added);
  list_loader();
  has_launched = true;
  _dyld_register_func_for_remove_image(on_image_removed);
}

const MachTables* tables_of_launch_image(size_t index) {
  for (const ListedImage& listed : image_list()) {
    const MappedTables* mapped = listed.mapped;
    if (mapped == nullptr || listed.identity != 0 || mapped->tables.image().is_in_shared_cache) continue;
    if (index-- == 0) return &mapped->tables;
  }
  return nullptr;
}

const unwind::Code* OwnImages::find(uint64_t address) {
  if (!listed_images[last_found_].contains(address)) {
    const std::span list = image_list();
    const auto found = std::ranges::find_if(list, [&](const ListedImage& listed) { return listed.contains(address); });
    if (found == list.end()) return nullptr;
    last_found_ = found - list.begin();
  }
  const MachTables* tables = tables_of(listed_images[last_found_]);
  return tables != nullptr ? &tables->code() : nullptr;
}

}  // namespace dwell::agent
