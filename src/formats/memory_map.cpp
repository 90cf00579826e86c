#include "formats/memory_map.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "formats/frames.h"
#include "formats/scan.h"

namespace dwell {

bool MemoryMap::add_line(std::string_view line) {
  std::string_view range = take_word(line);
  const std::optional<uint64_t> start = parse_hex(take_until(range, "-"));
  const std::optional<uint64_t> end = parse_hex(range);
  const std::string_view permissions = take_word(line);
  const std::optional<uint64_t> offset = parse_hex(take_word(line));
  take_word(line);  // The device.
  const std::optional<uint64_t> inode = parse_count(take_word(line));
  if (!start || !end || !offset || !inode) return false;
  const std::string path(trim(line));
  if (!contains(permissions, "x") || path.empty()) return true;

  if (program_.empty() && !contains(base_name(path), ".so") && !path.starts_with('[')) {
    program_ = path;
    // The inode is all that the file says of which build ran.
    if (struct stat status = {}; stat(path.c_str(), &status) == 0 && status.st_ino != *inode) {
      profile_.recording.notes.push_back(fmt::format(
          "{} is not the file that ran. Unless it is a copy, or --binary gives one, its names are wrong.", path));
    }
  }
  const Module module = {.path = path, .address_kind = AddressKind::kFileOffset, .is_program = path == program_};
  if (mappings_.empty() || *start >= mappings_.back().end) {
    mappings_.push_back({*start, std::max(*start, *end), *offset, profile_.add_module(module)});
  }
  return true;
}

LocationId MemoryMap::locate(uint64_t address) {
  if (mappings_.empty()) {
    return profile_.add_location(
        {.module = profile_.add_module({.path = "program", .is_program = true}), .address = address});
  }
  const auto mapping = std::ranges::upper_bound(mappings_, address, {}, &Mapping::end);
  if (mapping == mappings_.end() || address < mapping->start) return profile_.add_named_location(kUnknownFrame);
  return profile_.add_location({.module = mapping->module, .address = address - mapping->start + mapping->offset});
}

}  // namespace dwell
