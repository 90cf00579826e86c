#include "report/annotate/find_function.h"

#include <algorithm>
#include <functional>

#include "analysis/name_pattern.h"
#include "base/error.h"
#include "base/text.h"

namespace dwell {
namespace {

constexpr size_t kMostCandidates = 12;

// Ever longer names for a function. The last is its own even among copies from several builds.
std::vector<std::string> spellings_of(const Profile& profile, FunctionId id) {
  const Function& function = profile.functions()[id];
  std::vector<std::string> spellings = {function.name};
  for (const std::string_view place :
       {base_name(profile.files()[function.file]), base_name(profile.modules()[function.module].path)}) {
    if (!place.empty()) spellings.push_back(fmt::format("{}@{}", function.name, place));
  }
  spellings.push_back(fmt::format("{}@{}", function.name, id));
  return spellings;
}

// Whether `wanted` is the name's last parts, with or without its template arguments, parameters or line.
bool names_last_parts(std::string_view name, std::string_view wanted) {
  for (size_t at = name.find(wanted); at != std::string_view::npos; at = name.find(wanted, at + 1)) {
    const std::string_view after = name.substr(at + wanted.size());
    const bool starts_part = at == 0 || name[at - 1] == '.' || name[at - 1] == ':';
    if (starts_part && (after.empty() || after[0] == '(' || (after[0] == '<' && after.back() == '>'))) return true;
  }
  return false;
}

[[noreturn]] void reject_ambiguous(const Profile& profile, const std::vector<FunctionId>& candidates,
                                   const std::string& wanted) {
  std::vector<std::string> taken;
  for (const FunctionId id : candidates) std::ranges::move(spellings_of(profile, id), std::back_inserter(taken));
  std::string list;
  for (size_t index = 0; index < std::min(candidates.size(), kMostCandidates); ++index) {
    const std::vector<std::string> spellings = spellings_of(profile, candidates[index]);
    const auto is_its_own = [&](const std::string& spelling) { return std::ranges::count(taken, spelling) == 1; };
    const auto own = std::find_if(spellings.begin(), spellings.end() - 1, is_its_own);
    list += (index == 0 ? "" : ", ") + shell_quoted(*own);
  }
  if (candidates.size() > kMostCandidates) list += fmt::format(" and {} more", candidates.size() - kMostCandidates);
  fail("'{}' is ambiguous; name one of {}", wanted, list);
}

}  // namespace

FunctionId find_function(const Profile& profile, const std::vector<FunctionCost>& costs, const std::string& wanted) {
  std::vector<FunctionId> ranked = rank_functions(profile, costs, Order::kTotal);
  std::erase(ranked, kNone);
  const NamePattern pattern("FUNCTION", wanted);
  const auto name = [&](FunctionId id) -> const std::string& { return profile.functions()[id].name; };
  const std::initializer_list<std::function<bool(FunctionId)>> tests = {
      [&](FunctionId id) { return std::ranges::count(spellings_of(profile, id), wanted) != 0; },
      [&](FunctionId id) { return names_last_parts(name(id), wanted); },
      [&](FunctionId id) { return pattern.matches(name(id)); },
  };
  for (const auto& test : tests) {
    std::vector<FunctionId> candidates;
    std::ranges::copy_if(ranked, std::back_inserter(candidates), test);
    if (candidates.size() == 1) return candidates[0];
    if (!candidates.empty()) reject_ambiguous(profile, candidates, wanted);
  }
  fail("no function with samples matches '{}'; 'dwell report --view top' lists those that have some", wanted);
}

}  // namespace dwell
