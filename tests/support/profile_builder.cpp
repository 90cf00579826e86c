#include "support/profile_builder.h"

#include <algorithm>

#include "base/error.h"

namespace dwell::test {
namespace {

LocationId parse_frame(Profile& profile, std::string_view frame) {
  const size_t at = frame.rfind('@');
  const std::string_view place = at == std::string_view::npos ? "" : frame.substr(at + 1);
  const size_t colon = place.find(':');
  const bool has_place = place.ends_with(".so") || colon != std::string_view::npos;
  Function function = {.name = std::string(has_place ? frame.substr(0, at) : frame)};
  if (function.name[0] >= 'A' && function.name[0] <= 'Z' && function.name.find('.') != std::string::npos) {
    function.language = Language::kOCaml;
  }
  uint32_t line = 0;
  if (place.ends_with(".so")) {
    function.module = profile.add_module({.path = "/usr/lib/" + std::string(place)});
  } else if (has_place) {
    function.file = profile.add_file(place.substr(0, colon));
    function.line = 1;
    line = std::stoi(std::string(place.substr(colon + 1)));
  }
  return profile.add_location({profile.add_function(function), function.file, line, function.module});
}

}  // namespace

StackId add_stack(Profile& profile, std::string_view frames) {
  StackId stack = kNone;
  while (!frames.empty()) {
    const size_t end = std::min(frames.find(';'), frames.size());
    stack = profile.add_frame(stack, parse_frame(profile, frames.substr(0, end)));
    frames.remove_prefix(std::min(end + 1, frames.size()));
  }
  return stack;
}

void add_milliseconds(Profile& profile, std::string_view frames, uint64_t count, Sample sample) {
  if (profile.metrics.empty()) profile.metrics = {{"cpu", Unit::kNanoseconds}};
  sample.stack = add_stack(profile, frames);
  sample.count *= count;
  profile.add_sample(sample, count * 1'000'000);
}

FunctionId function_named(const Profile& profile, std::string_view name) {
  const auto found = std::ranges::find(profile.functions(), name, &Function::name);
  if (found == profile.functions().end()) fail("the profile has no function {}", name);
  return found - profile.functions().begin();
}

Profile random_profile(std::mt19937& random, int function_count, int sample_count, int deepest) {
  Profile profile;
  profile.metrics = {{"cpu", Unit::kNanoseconds}};
  for (int sample = 0; sample < sample_count; ++sample) {
    std::string frames;
    for (int depth = 1 + random() % deepest; depth > 0; --depth) {
      frames += fmt::format("f{}@f.c:{};", random() % function_count, 1 + random() % 3);
    }
    profile.add_sample({.stack = add_stack(profile, frames)}, 1 + random() % 1000);
  }
  return profile;
}

}  // namespace dwell::test
