#include "support/folded.h"

#include <sstream>

namespace dwell::test {

Folded parse_folded(const std::string& text) {
  Folded stacks;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const size_t space = line.rfind(' ');
    stacks[line.substr(0, space)] += std::stoll(line.substr(space + 1));
  }
  return stacks;
}

Folded fold(const Profile& profile) {
  Folded stacks;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    std::string text;
    for (StackId node = profile.samples[index].stack; node != kNone; node = profile.stacks()[node].parent) {
      text.insert(0, profile.functions()[profile.function_of(node)].name + (text.empty() ? "" : ";"));
    }
    if (profile.weight(index) != 0) stacks[text] += profile.weight(index);
  }
  return stacks;
}

Profile unfold(const Folded& stacks) {
  Profile profile;
  profile.metrics = {{"cpu", Unit::kNanoseconds}};
  for (const auto& [text, weight] : stacks) {
    StackId stack = kNone;
    std::istringstream frames(text);
    for (std::string name; std::getline(frames, name, ';');) {
      stack = profile.add_frame(stack, profile.add_named_location(name));
    }
    profile.add_sample({.stack = stack}, weight);
  }
  return profile;
}

int64_t total_of(const Folded& stacks) {
  int64_t total = 0;
  for (const auto& [stack, weight] : stacks) total += weight;
  return total;
}

double share_of(const Folded& stacks, const std::string& frames) {
  int64_t matching = 0;
  for (const auto& [stack, weight] : stacks) {
    if ((";" + stack + ";").find(";" + frames + ";") != std::string::npos) matching += weight;
  }
  return 100.0 * matching / total_of(stacks);
}

}  // namespace dwell::test
