#include "binary/debug_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <vector>

#include "base/byte_reader.h"
#include "base/text.h"
#include "binary/compression.h"

namespace dwell {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<fs::path> debug_folders() {
  const std::string list = environment("DWELL_DEBUG_DIRS") + ":/usr/lib/debug";
  std::vector<fs::path> folders;
  for (const llvm::StringRef folder : llvm::split(list, ':')) {
    if (!folder.empty()) folders.emplace_back(folder.str());
  }
  return folders;
}

fs::path debuginfod_cache() {
  if (const std::string chosen = environment("DEBUGINFOD_CACHE_PATH"); !chosen.empty()) return chosen;
  const std::string caches = environment("XDG_CACHE_HOME");
  return (caches.empty() ? environment("HOME") + "/.cache" : caches) + "/debuginfod_client";
}

// Where the file really is, since what lies beside it is not beside a link to it.
fs::path real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? fs::path(path) : real;
}

DebugFile first_match(const std::vector<fs::path>& candidates, std::string_view build_id,
                      const std::function<bool(const Binary&)>& belongs) {
  for (const fs::path& path : candidates) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) continue;
    try {
      std::unique_ptr<Binary> binary = open_binary(SharedBytes::map(path), build_id);
      if (belongs(*binary)) return {path, std::move(binary)};
    } catch (const Error&) {
      continue;  // It cannot be shown to belong.
    }
  }
  return {};
}

DebugFile first_with_id(const std::vector<fs::path>& candidates, std::string_view build_id) {
  return first_match(candidates, build_id, [&](const Binary& found) { return found.build_id() == build_id; });
}

DebugFile follow_debug_link(const Binary& binary, const fs::path& path) {
  ByteReader link(binary.section_bytes("gnu_debuglink"));
  if (link.at_end()) return {};
  const std::string_view name = link.c_string();
  link.seek(llvm::alignTo(link.position(), 4));
  const auto checksum = link.read<uint32_t>();

  const fs::path folder = path.parent_path();
  std::vector<fs::path> candidates = {folder / name, folder / ".debug" / name};
  for (const fs::path& root : debug_folders()) candidates.push_back(root / folder.relative_path() / name);
  // The link may have the name of the binary itself.
  std::erase(candidates, path);
  return first_match(candidates, {}, [&](const Binary& found) {
    if (!binary.build_id().empty()) return found.build_id() == binary.build_id();
    return llvm::crc32(llvm::arrayRefFromStringRef(found.contents().bytes)) == checksum;
  });
}

DebugFile find_dsym(const Binary& binary, const fs::path& path) {
  std::vector<fs::path> bundles = {path.string() + ".dSYM"};
  // That of Name.app/Contents/MacOS/Name is Name.app.dSYM.
  for (fs::path above = path.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (above.has_extension()) bundles.emplace_back(above.string() + ".dSYM");
  }
  for (const fs::path& root : debug_folders()) bundles.push_back(root / (path.filename().string() + ".dSYM"));
  std::vector<fs::path> candidates;
  for (const fs::path& bundle : bundles) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(bundle / "Contents/Resources/DWARF", absent)) {
      candidates.push_back(entry.path());
    }
  }
  return first_with_id(candidates, binary.build_id());
}

}  // namespace

DebugFile find_by_build_id(std::string_view build_id) {
  if (build_id.size() < 4 || !llvm::all_of(build_id, llvm::isHexDigit)) return {};
  std::vector<fs::path> candidates;
  for (const fs::path& root : debug_folders()) {
    candidates.push_back(root / fmt::format(".build-id/{}/{}.debug", build_id.substr(0, 2), build_id.substr(2)));
  }
  candidates.push_back(debuginfod_cache() / build_id / "debuginfo");
  return first_with_id(candidates, build_id);
}

DebugFile find_debug_file(const Binary& binary, const std::string& path) {
  if (binary.format() == BinaryFormat::kMachO) {
    return binary.build_id().empty() ? DebugFile() : find_dsym(binary, real_path(path));
  }
  DebugFile found = find_by_build_id(binary.build_id());
  return found.binary ? std::move(found) : follow_debug_link(binary, real_path(path));
}

DebugFile find_supplement(const Binary& dwarf, const std::string& path) {
  if (ByteReader link(dwarf.section_bytes("gnu_debugaltlink")); !link.at_end()) {
    const std::string_view name = link.c_string();
    const std::string build_id = to_hex(link.bytes(link.remaining()));
    DebugFile found = first_with_id({real_path(path).parent_path() / name}, build_id);
    return found.binary ? std::move(found) : find_by_build_id(build_id);
  }
  // DWARF 5's form is a version, a flag, a name and a checksum, which the supplement repeats.
  const SharedBytes section = debug_section(dwarf, "debug_sup");
  ByteReader link(section.bytes);
  if (link.at_end()) return {};
  link.bytes(3);
  const std::string_view name = link.c_string();
  const std::string_view checksum = link.bytes(link.remaining());
  return first_match({real_path(path).parent_path() / name}, {},
                     [&](const Binary& found) { return debug_section(found, "debug_sup").bytes.ends_with(checksum); });
}

std::unique_ptr<Binary> open_mini_debug_info(const Binary& binary) {
  const std::string_view packed = binary.section_bytes("gnu_debugdata");
  return packed.empty() ? nullptr : open_binary(unpack_xz(packed));
}

}  // namespace dwell
