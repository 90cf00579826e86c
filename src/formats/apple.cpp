#include "formats/apple.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "formats/frames.h"
#include "formats/scan.h"
#include "symbolize/demangle.h"
#include "symbolize/symbolize.h"

namespace dwell {
namespace {

bool is_jump_label(std::string_view symbol) { return symbol.starts_with(".L"); }

// Whether the binary's function could be the one that the tool printed. Nothing, where the two spell it too
// differently.
std::optional<bool> names_agree(std::string_view printed, std::string_view resolved) {
  const std::string name = demangle(printed).name;
  const std::string_view last_part = std::string_view(name).substr(name.find_last_of(".:") + 1);
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (is_jump_label(printed) || last_part == "entry" || !std::ranges::all_of(last_part, is_plain)) return std::nullopt;
  return contains(resolved, last_part);
}

struct Agreement {
  int agreed = 0;
  int differed = 0;

  // Aliases and folded functions differ even in the right binary.
  bool is_other_build() const { return differed * 4 > agreed; }
};

}  // namespace

ModuleId AppleFrames::add_image(std::string_view path, std::string_view uuid, bool is_program) {
  Module module = {.path = std::string(path), .address_kind = AddressKind::kImageOffset, .is_program = is_program};
  for (const unsigned char digit : uuid) {
    if (std::isxdigit(digit) != 0) module.build_id += static_cast<char>(std::tolower(digit));
  }
  return profile_.add_module(std::move(module));
}

LocationId AppleFrames::add(const AppleFrame& frame) {
  Location location = {.file = frame.file, .line = frame.line, .module = frame.module, .address = frame.offset};
  const bool is_poor = frame.symbol.empty() || is_jump_label(frame.symbol);
  has_poor_names_ = has_poor_names_ || (is_poor && profile_.modules()[frame.module].is_program);
  std::string_view symbol = frame.symbol;
  const bool is_stub = consume(symbol, "DYLD-STUB$$");
  std::string name = is_stub ? demangle(symbol).name + "@stub" : std::string(symbol);
  // Without the function's bounds, all that is unnamed in an image is one entry.
  if (name.empty() && frame.module != kNone)
    name = fmt::format("[{}]", base_name(profile_.modules()[frame.module].path));
  location.function =
      profile_.add_function({.name = name.empty() ? std::string(kUnknownFrame) : name, .module = frame.module});
  const size_t known = profile_.locations().size();
  const LocationId id = profile_.add_location(location);
  if (id == known && frame.offset != 0) named_.push_back({id, frame.has_several_addresses});
  return id;
}

std::vector<bool> AppleFrames::images_at_hand(const ReadOptions& options) const {
  const std::vector<Module>& modules = profile_.modules();
  const auto is_given = [&](const Module& module) {
    return !options.binary.empty() && base_name(module.path) == base_name(options.binary);
  };
  const bool gives_program = !options.binary.empty() && std::ranges::none_of(modules, is_given);
  std::vector<bool> at_hand;
  for (const Module& module : modules) {
    // The system's own libraries are named well already, and are not on disk.
    const bool is_on_disk = module.path.starts_with('/') && !module.path.starts_with("/usr/lib/") &&
                            !module.path.starts_with("/System/") && access(module.path.c_str(), R_OK) == 0;
    at_hand.push_back(is_given(module) || (gives_program && module.is_program) || is_on_disk);
  }
  return at_hand;
}

void AppleFrames::resolve_again(const ReadOptions& options) {
  const std::vector<bool> at_hand = images_at_hand(options);
  std::erase_if(named_, [&](const Named& frame) { return !at_hand[profile_.locations()[frame.location].module]; });
  std::vector<LocationId> bare;
  for (const Named& frame : named_) {
    const Location location = profile_.locations()[frame.location];
    bare.push_back(profile_.add_location({.module = location.module, .address = location.address}));
  }
  std::vector<std::vector<LocationId>> resolved(profile_.locations().size());
  if (!bare.empty()) {
    for (Replacement& name : name_addresses(profile_, {.binary = options.binary}))
      resolved[name.original] = std::move(name.frames);
  }

  const auto name_at = [&](LocationId id) -> const std::string& {
    return profile_.functions()[profile_.locations()[id].function].name;
  };
  std::vector<Agreement> agreements(profile_.modules().size());
  std::vector<Replacement> replacements;
  for (size_t index = 0; index < named_.size(); ++index) {
    std::vector<LocationId> frames = resolved[bare[index]];
    if (frames.empty()) continue;
    Location outermost = profile_.locations()[frames.front()];
    const std::string& printed = name_at(named_[index].location);
    // A stripped binary knows less than the tool did.
    if (contains(name_at(frames.front()), "+0x") && !printed.starts_with('[')) continue;
    if (const auto agree = names_agree(printed, name_at(frames.front()))) {
      Agreement& agreement = agreements[profile_.locations()[bare[index]].module];
      ++(*agree ? agreement.agreed : agreement.differed);
    }
    if (named_[index].has_several_addresses) {
      outermost.line = outermost.address = 0;
      frames = {profile_.add_location(outermost)};
    }
    replacements.push_back({named_[index].location, std::move(frames)});
  }

  for (ModuleId module = 1; module < agreements.size(); ++module) {
    const Module& image = profile_.modules()[module];
    if (!image.build_id.empty()) agreements[module] = {};
    if (agreements[module].is_other_build()) {
      profile_.recording.notes.push_back(
          fmt::format("The {} at hand is not the build that ran, so it was not used.", base_name(image.path)));
    } else if (image.is_program && !at_hand[module] && has_poor_names_) {
      profile_.recording.notes.push_back(
          fmt::format("Some frames of {} have no name, or only a label. --binary would give the functions that hold "
                      "them, and lines.",
                      base_name(image.path)));
    }
  }
  std::erase_if(replacements, [&](const Replacement& replacement) {
    return agreements[profile_.locations()[replacement.original].module].is_other_build();
  });
  if (!replacements.empty()) replace_locations(profile_, replacements);
}

}  // namespace dwell
