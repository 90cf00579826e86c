#include "report/annotate/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/places.h"
#include "base/text.h"
#include "report/annotate/find_function.h"
#include "report/annotate/instructions.h"
#include "report/annotate/listing.h"
#include "report/annotate/source_file.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

void print_function_heading(Screen& screen, const Profile& profile, FunctionId id, const FunctionCost& cost) {
  const Cost whole = whole_cost(profile);
  const auto describe_part = [&](const Cost& part) {
    const std::string margin = part.weight == 0 ? "" : format_margin(share_margin(part, whole));
    return fmt::format("{} ({}{}{})", format_amount(part.weight, profile.unit()), format_share(share(part, whole)),
                       margin.empty() ? "" : " ", margin);
  };
  screen.line(shorten_name(printable(profile.functions()[id].name), screen.width()), Style::kBold);
  screen.paragraph(fmt::format("Self {}, total {}{}", describe_part(cost.self), describe_part(cost.total),
                               cost.calls ? ", " + format_counted(*cost.calls, "call") : ""));
  print_caveats(screen, profile);
}

void print_source_file(Screen& screen, const Profile& profile, const Function& function, const SourceFile& source,
                       const std::map<uint32_t, SelfAndTotal>& costs) {
  std::set<uint32_t> sampled;
  for (const auto& [line, cost] : costs) sampled.insert(line);
  Listing listing(profile.unit(), whole_cost(profile));
  std::optional<uint32_t> previous;
  for (const uint32_t line : excerpt(source, function, sampled)) {
    const SelfAndTotal cost = costs.contains(line) ? costs.at(line) : SelfAndTotal();
    if (line == 0) {
      listing.add(cost, "?", "(code that the compiler gave no line)", Style::kDim);
      continue;
    }
    if (previous && line != *previous + 1 && !source.lines.empty()) listing.add_gap();
    listing.add(cost, std::to_string(line), line <= source.lines.size() ? source.lines[line - 1] : "");
    previous = line;
  }
  screen.line();
  screen.line(elide_middle(printable(source.path), screen.width()), Style::kBold);
  if (!source.problem.empty()) print_warning(screen, source.problem);
  listing.print(screen, "Line");
}

void print_source(Screen& screen, const Profile& profile, FunctionId id, const std::vector<std::string>& folders) {
  const Function& function = profile.functions()[id];
  std::vector<LineCost> lines = line_costs(profile);
  std::erase_if(lines, [&](const LineCost& line) { return line.place.function != id; });
  const auto has_line = [](const LineCost& line) { return line.place.line != 0 && line.place.file != kNone; };
  const auto costliest = std::ranges::find_if(lines, has_line);
  if (costliest == lines.end()) {
    print_warning(screen, lines.empty() ? "No sample fell in this function."
                                        : "The profile has no lines for this function. Build it with -g, or see its "
                                          "instructions with --asm.");
    return;
  }
  // The costliest file comes first, and also takes the cost that has no line.
  std::map<std::pair<bool, FileId>, std::map<uint32_t, SelfAndTotal>> files;
  for (const LineCost& line : lines) {
    const FileId file = has_line(line) ? line.place.file : costliest->place.file;
    SelfAndTotal& cost = files[{file != costliest->place.file, file}][has_line(line) ? line.place.line : 0];
    cost.self += line.self;
    cost.total += line.total;
  }
  for (const auto& [key, costs] : files) {
    const Location last = {id, key.second, costs.rbegin()->first, function.module};
    print_source_file(screen, profile, function, load_source(profile, last, folders), costs);
  }
}

}  // namespace

void annotate(const Profile& profile, const AnnotateOptions& options, Screen& screen) {
  const std::vector<FunctionCost> costs = function_costs(profile);
  const FunctionId function = find_function(profile, costs, options.function);
  print_function_heading(screen, profile, function, costs[function]);
  if (options.with_instructions) {
    print_instructions(screen, profile, function, options);
  } else {
    print_source(screen, profile, function, options.source_folders);
  }
}

}  // namespace dwell
