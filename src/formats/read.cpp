#include "formats/read.h"

#include <fcntl.h>

#include <algorithm>
#include <protozero/exception.hpp>

#include "base/error.h"
#include "formats/converter.h"
#include "formats/detect.h"
#include "formats/source_names.h"
#include "profile/rewrite.h"
#include "profile/validate.h"
#include "symbolize/symbolize.h"

namespace dwell {
namespace {

// Other formats can say that a stack is incomplete only by its root frame.
void mark_incomplete_stacks(Profile& profile) {
  const auto is_label = [](const Function& function) { return function.name == kIncompleteFrame; };
  if (std::ranges::none_of(profile.functions(), is_label)) return;
  std::vector<bool> incomplete(profile.stacks().size());
  for (StackId node = 1; node < incomplete.size(); ++node) {
    const StackId parent = profile.stacks()[node].parent;
    incomplete[node] = parent == kNone ? is_label(profile.functions()[profile.function_of(node)]) : incomplete[parent];
  }
  for (Sample& sample : profile.samples) {
    if (incomplete[sample.stack] && sample.stop == StopReason::kRoot) sample.stop = StopReason::kCutByOtherTool;
  }
}

void name_remaining_addresses(Profile& profile, const ReadOptions& options) {
  const auto is_unnamed = [](const Location& location) { return location.function == kNone; };
  if (std::none_of(profile.locations().begin() + 1, profile.locations().end(), is_unnamed)) return;
  const std::vector<bool> in_use = locations_in_use(profile);
  for (LocationId id = 1; id < in_use.size(); ++id) {
    if (!in_use[id] || !is_unnamed(profile.locations()[id])) continue;
    return replace_locations(profile, name_addresses(profile, {.binary = options.binary}));
  }
}

Profile read_stream(Input& input, const ReadOptions& options) {
  const Detected detected = detect_format(input);
  Profile profile = detected.format->read(input, options);
  if (profile.recording.format.empty()) profile.recording.format = detected.format->name;
  if (!detected.note.empty()) profile.recording.notes.push_back(detected.note);
  validate(profile);
  if (!detected.format->gives_source_names) give_source_names(profile);
  name_remaining_addresses(profile, options);
  if (profile.recording.format != "dwell") mark_incomplete_stacks(profile);
  return profile;
}

Profile read_converted(const std::vector<std::string>& command, const ReadOptions& options) {
  Converter converter(command);
  Profile profile;
  try {
    Input input(converter.take_output());
    profile = read_stream(input, options);
  } catch (const Error& error) {
    converter.wait();
    fail("in what {} printed: {}", command.front(), error.what());
  }
  converter.wait();
  return profile;
}

}  // namespace

Profile read_profile(const std::string& path, const ReadOptions& options) {
  const bool is_standard_input = path == "-";
  const std::string name = is_standard_input ? "standard input" : path;
  Input input(is_standard_input ? Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)) : open_for_reading(path));
  try {
    const auto converter = is_standard_input ? std::nullopt : converter_for(path);
    return converter ? read_converted(*converter, options) : read_stream(input, options);
  } catch (const Error& error) {
    if (input.line_number() != 0) fail("{}, line {}: {}", name, input.line_number(), error.what());
    fail("{}: {}", name, error.what());
  } catch (const protozero::exception&) {
    fail("{}: its protocol buffer is damaged or cut short", name);
  } catch (const std::bad_alloc&) {
    fail("{}: there is not enough memory to read it", name);
  }
}

}  // namespace dwell
