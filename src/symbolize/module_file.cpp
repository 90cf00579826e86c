#include "symbolize/module_file.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/file_stamp.h"
#include "base/text.h"
#include "binary/debug_files.h"
#include "binary/guard.h"
#include "symbolize/vdso.h"

namespace dwell {
namespace {

// perf pads a build ID to 20 bytes with zeros.
bool same_build_id(std::string_view recorded, std::string_view found) {
  return !found.empty() && recorded.starts_with(found) &&
         recorded.find_first_not_of('0', found.size()) == std::string_view::npos;
}

ModuleFile parse_module(const Module& module, const std::string& path, const SharedBytes& contents) {
  ModuleFile file{path, contents};
  if (module.address_kind == AddressKind::kBytecode) return file;
  try {
    guarded([&] { file.binary = open_binary(contents, module.build_id); });
  } catch (const Error& error) {
    fail("cannot read {}: {}", path, error.what());
  }
  if (!module.build_id.empty() && !same_build_id(module.build_id, file.binary->build_id())) {
    fail("{} is not the build that was recorded", path);
  }
  return file;
}

// A copy has its own time, so only the file at the recorded path is held to that.
void check_stamp(const Module& module, const std::string& path, bool is_copy) {
  const FileStamp stamp = stamp_of(path).value_or(FileStamp());
  const bool resized = module.file_size != 0 && stamp.size != module.file_size;
  const bool touched = !is_copy && module.modified_ns != 0 && stamp.modified_ns != module.modified_ns;
  if (resized || touched) fail("{} has changed since it was recorded", is_copy ? path : module.path);
}

ModuleFile open_recorded(const Module& module, const std::string& held_path) {
  if (module.path == "[vdso]") {
    if (module.build_id.empty()) fail("the profile does not say which kernel's [vdso] it has");
    return parse_module(module, module.path, {own_vdso()});
  }
  const SharedBytes contents = SharedBytes::map(held_path);
  if (module.build_id.empty()) check_stamp(module, held_path, false);
  return parse_module(module, module.path, contents);
}

}  // namespace

ModuleId module_for_binary(const Profile& profile, const std::string& binary) {
  const SharedBytes file = SharedBytes::map(binary);
  std::vector<std::string> build_ids;
  if (looks_like_binary(file.bytes)) {
    guarded([&] {
      for (const SharedBytes& slice : slices_of(file)) build_ids.push_back(open_binary(slice)->build_id());
    });
  }
  const auto likeness = [&](const Module& module) {
    if (std::ranges::any_of(build_ids, [&](const auto& id) { return same_build_id(module.build_id, id); })) return 3;
    return base_name(module.path) == base_name(binary) ? 2 : int{module.is_program};
  };
  const auto best = std::ranges::max_element(profile.modules(), {}, likeness);
  // Where nothing marks the program, it is the first.
  if (likeness(*best) == 0) return profile.modules().size() > 1 ? 1 : kNone;
  return best - profile.modules().begin();
}

ModuleFile open_module(const Profile& profile, ModuleId id, const SymbolizeOptions& options) {
  const Module& module = profile.modules()[id];
  if (!options.binary.empty() && module_for_binary(profile, options.binary) == id) {
    std::error_code absent;
    if (module.build_id.empty())
      check_stamp(module, options.binary, !std::filesystem::equivalent(options.binary, module.path, absent));
    return parse_module(module, options.binary, SharedBytes::map(options.binary));
  }
  try {
    const auto held = options.open_paths.find(id);
    return open_recorded(module, held != options.open_paths.end() ? held->second : module.path);
  } catch (const Error&) {
    // A debug file has names and lines enough, but not the program's file offsets.
    DebugFile debug;
    if (module.address_kind == AddressKind::kLinked) guarded([&] { debug = find_by_build_id(module.build_id); });
    if (!debug.binary) throw;
    return {debug.path, debug.binary->contents(), std::move(debug.binary)};
  }
}

std::optional<uint64_t> linked_address(const Binary& binary, AddressKind kind, uint64_t address) {
  if (kind == AddressKind::kFileOffset) return binary.address_of_offset(address);
  return kind == AddressKind::kImageOffset ? binary.image_base() + address : address;
}

}  // namespace dwell
