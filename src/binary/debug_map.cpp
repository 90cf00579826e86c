#include "binary/debug_map.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "base/file_stamp.h"
#include "binary/archive.h"

namespace dwell {
namespace {

constexpr int64_t kNanosecondsASecond = 1'000'000'000;

class ObjectFinder {
 public:
  ObjectFinder(const Binary& program, const std::string& path)
      : architecture_(program.architecture()), linked_ns_(stamp_of(path).value_or(FileStamp()).modified_ns) {}

  // Null unless it is the object that was linked.
  std::unique_ptr<Binary> open(const DebugObject& object) {
    const size_t bracket = object.path.ends_with(')') ? object.path.rfind('(') : std::string_view::npos;
    const std::string path(object.path.substr(0, bracket));
    const std::optional<FileStamp> stamp = stamp_of(path);
    // A reproducible link records no times, which leaves only their order.
    if (!stamp || (object.modified_s == 0 && stamp->modified_ns > linked_ns_)) return nullptr;
    const auto unchanged = [&](uint64_t modified_s) {
      return object.modified_s == 0 || object.modified_s == modified_s;
    };
    try {
      if (bracket == std::string_view::npos) {
        return unchanged(stamp->modified_ns / kNanosecondsASecond)
                   ? open_binary(SharedBytes::map(path), {}, architecture_)
                   : nullptr;
      }
      const std::string_view name = object.path.substr(bracket + 1, object.path.size() - bracket - 2);
      for (const ArchiveMember& member : members_of(path)) {
        if (member.name != name || !unchanged(member.modified_s)) continue;
        std::unique_ptr<Binary> binary = open_binary(member.contents);
        if (binary->architecture() == architecture_) return binary;
      }
    } catch (const Error&) {
      return nullptr;  // What cannot be read now is not what was linked.
    }
    return nullptr;
  }

 private:
  const std::vector<ArchiveMember>& members_of(const std::string& path) {
    const auto [archive, is_new] = archives_.try_emplace(path);
    if (!is_new) return archive->second;
    for (const SharedBytes& slice : slices_of(SharedBytes::map(path))) {
      for (ArchiveMember& member : archive_members(slice, path)) archive->second.push_back(std::move(member));
    }
    return archive->second;
  }

  Architecture architecture_;
  int64_t linked_ns_;
  std::map<std::string, std::vector<ArchiveMember>> archives_;
};

struct MapHit {
  const Symbol* function = nullptr;
  size_t target = 0;
};

void read_object(const Binary& object, const std::vector<MapHit>& hits, std::span<const uint64_t> addresses,
                 std::vector<InlineChain>& chains) {
  std::unordered_map<std::string_view, uint64_t> address_of;
  for (const Symbol& symbol : object.symbols()) {
    if (symbol.kind == SymbolKind::kCode) address_of.emplace(symbol.name, symbol.address);
  }
  std::map<uint64_t, size_t> target_at;
  for (const auto& [function, target] : hits) {
    const auto start = address_of.find(function->name);
    if (start != address_of.end()) target_at[start->second + addresses[target] - function->address] = target;
  }
  std::vector<uint64_t> inside;
  inside.reserve(target_at.size());
  for (const auto& [address, target] : target_at) inside.push_back(address);
  std::vector<InlineChain> found = read_dwarf(object, {}, inside);
  for (size_t i = 0; i < inside.size(); ++i) chains[target_at[inside[i]]] = std::move(found[i]);
}

}  // namespace

std::vector<InlineChain> read_debug_map(const Binary& program, const std::string& path,
                                        std::span<const uint64_t> addresses) {
  std::vector<InlineChain> chains(addresses.size());
  ObjectFinder finder(program, path);
  for (const DebugObject& object : program.debug_map()) {
    std::vector<MapHit> hits;
    for (const Symbol& function : object.functions) {
      for (auto at = std::ranges::lower_bound(addresses, function.address);
           at != addresses.end() && *at - function.address < function.size; ++at) {
        hits.push_back({&function, static_cast<size_t>(at - addresses.begin())});
      }
    }
    if (hits.empty()) continue;
    if (const std::unique_ptr<Binary> file = finder.open(object)) read_object(*file, hits, addresses, chains);
  }
  return chains;
}

bool has_debug_objects(const Binary& program, const std::string& path) {
  ObjectFinder finder(program, path);
  return std::ranges::any_of(program.debug_map(),
                             [&](const DebugObject& object) { return finder.open(object) != nullptr; });
}

}  // namespace dwell
