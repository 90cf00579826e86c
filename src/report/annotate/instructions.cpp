#include "report/annotate/instructions.h"

#include <algorithm>
#include <tuple>

#include "analysis/estimated_stacks.h"
#include "base/error.h"
#include "base/text.h"
#include "report/annotate/listing.h"
#include "report/annotate/machine_code.h"
#include "report/annotate/source_file.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

class StretchPrinter {
 public:
  StretchPrinter(const Profile& profile, FunctionId function, MachineCode& code, const AnnotateOptions& options)
      : profile_(profile), function_(profile.functions()[function]), names_(code.names), options_(options) {
    names_.recording = profile.recording;
  }

  void print(Screen& screen, const std::vector<NamedInstruction>& stretch) {
    if (stretch.empty()) return;
    const LocationId host = stretch.front().frames.front();
    // With no frame to go by, the samples show that all of it is the function's.
    const bool is_inlined = !is_wanted(host) && std::ranges::any_of(stretch, [&](const NamedInstruction& named) {
      return std::ranges::any_of(named.frames, [&](LocationId frame) { return is_wanted(frame); });
    });
    Listing listing(profile_.unit(), whole_cost(profile_));
    std::tuple<FileId, uint32_t, FunctionId> last_place;
    uint64_t next_address = 0;
    for (const NamedInstruction& named : stretch) {
      const auto own = std::ranges::find_if(named.frames, [&](LocationId frame) { return is_wanted(frame); });
      if (is_inlined && own == named.frames.end() && named.cost.total.weight == 0) continue;
      if (next_address != 0 && next_address != named.instruction.range.start) listing.add_gap();
      next_address = named.instruction.range.end;

      const auto frame = own == named.frames.end() ? named.frames.begin() : own;
      const Location& at = names_.locations()[*frame];
      const FunctionId inner = frame + 1 == named.frames.end() ? kNone : names_.locations()[frame[1]].function;
      if (const std::tuple place(at.file, at.line, inner); at.line != 0 && std::exchange(last_place, place) != place) {
        listing.add({}, "", source_heading(at, inner), Style::kCyan);
      }
      const std::string target = named.target == kNone ? "" : " <" + names_.functions()[named.target].name + ">";
      listing.add(named.cost, fmt::format("{:x}", named.instruction.range.start),
                  "  " + named.instruction.text + target);
    }
    screen.line();
    const std::string title = fmt::format("{}{} in {}", is_inlined ? "Inlined into " : "", function_of(host).name,
                                          base_name(names_.modules()[names_.locations()[host].module].path));
    screen.line(elide_middle(printable(title), screen.width()), Style::kBold);
    for (const std::string& problem : std::exchange(problems_, {})) print_warning(screen, problem);
    listing.print(screen, "Address");
  }

 private:
  const Function& function_of(LocationId frame) const { return names_.functions()[names_.locations()[frame].function]; }

  // What tells a function from its namesakes depends on which of them were named with it, so names may differ there.
  bool is_wanted(LocationId frame) const {
    const Function& found = function_of(frame);
    if (found.name == function_.name) return true;
    const bool is_alike = found.name.starts_with(function_.name) || function_.name.starts_with(found.name);
    return is_alike && found.line == function_.line && names_.files()[found.file] == profile_.files()[function_.file];
  }

  std::string source_heading(const Location& at, FunctionId inner) {
    if (!sources_.contains(at.file)) {
      const SourceFile& loaded = sources_[at.file] = load_source(names_, at, options_.source_folders);
      if (!loaded.problem.empty()) problems_.push_back(loaded.problem);
    }
    const SourceFile& source = sources_[at.file];
    std::string text = at.line <= source.lines.size() ? source.lines[at.line - 1] : "";
    text.erase(0, text.find_first_not_of(" \t"));
    return fmt::format("{}:{}{}{}{}", base_name(source.path), at.line, text.empty() ? "" : "  ", text,
                       inner == kNone ? "" : "  [inlined " + names_.functions()[inner].name + "]");
  }

  const Profile& profile_;
  const Function& function_;
  Profile& names_;
  const AnnotateOptions& options_;
  std::map<FileId, SourceFile> sources_;
  std::vector<std::string> problems_;  // Not yet told.
};

int64_t stretch_weight(const std::vector<NamedInstruction>& stretch) {
  int64_t weight = 0;
  for (const NamedInstruction& named : stretch) weight += named.cost.total.weight;
  return weight;
}

}  // namespace

void print_instructions(Screen& screen, const Profile& profile, FunctionId function, const AnnotateOptions& options) {
  const std::map<ModuleId, AddressCosts> costs = address_costs(WithStacks(profile).get(), function);
  if (costs.empty()) fail("--asm needs addresses, and there are none for {}", profile.functions()[function].name);
  for (const auto& [module, by_address] : costs) {
    MachineCode code = read_machine_code(profile, module, by_address, options.binary);
    if (code.outside.weight != 0) {
      print_warning(screen, fmt::format("{} is at addresses where the file has no code, and is not listed.",
                                        format_amount(code.outside.weight, profile.unit())));
    }
    std::ranges::stable_sort(code.stretches, std::greater(), stretch_weight);
    StretchPrinter printer(profile, function, code, options);
    for (const std::vector<NamedInstruction>& stretch : code.stretches) printer.print(screen, stretch);
  }
}

}  // namespace dwell
