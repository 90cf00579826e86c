#include "formats/helpers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "formats/frames.h"
#include "formats/scan.h"
#include "formats/write.h"

namespace dwell::test {
namespace {

std::string describe_function(const Profile& profile, FunctionId id) {
  const Function& function = profile.functions()[id];
  return fmt::format("{}|{}|{}:{}|{}", function.name, profile.modules()[function.module].path,
                     profile.files()[function.file], function.line, static_cast<int>(function.language));
}

std::string describe_location(const Profile& profile, LocationId id) {
  const Location& location = profile.locations()[id];
  const Module& module = profile.modules()[location.module];
  return fmt::format("<{} at {}:{} in {}|{}|{}|{}|{}|{} {:#x} {}>", describe_function(profile, location.function),
                     profile.files()[location.file], location.line, module.path, module.build_id, module.file_size,
                     module.modified_ns, static_cast<int>(module.address_kind), module.is_program, location.address,
                     location.inlined);
}

std::string replace_all(std::string text, std::string_view old_text, std::string_view new_text) {
  for (size_t at = 0; (at = text.find(old_text, at)) != std::string::npos; at += new_text.size()) {
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

}  // namespace

Profile read_bytes(std::string_view bytes, const ReadOptions& options) {
  static const Sandbox sandbox;
  sandbox.write("input", bytes);
  return read_profile(sandbox.path("input"), options);
}

std::string refusal_of(std::string_view bytes) {
  try {
    read_bytes(bytes);
    return "";
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("/input") + 1);
  }
}

std::string written_as(const Profile& profile, std::string_view format) {
  Output out;
  write_profile(profile, format, out);
  return out.text();
}

Folded fold_metric(Profile& profile, std::string_view metric) {
  const size_t shown = profile.metric;
  profile.metric = std::ranges::find(profile.metrics, metric, &Metric::name) - profile.metrics.begin();
  if (profile.metric == profile.metrics.size()) fail("there is no metric {}", metric);
  Folded stacks = fold(profile);
  profile.metric = shown;
  return stacks;
}

std::string stack_text(const Profile& profile, StackId stack) {
  std::vector<LocationId> frames;
  list_frames(profile, stack, frames);
  std::string text;
  for (const LocationId frame : frames)
    text += (text.empty() ? "" : ";") + profile.functions()[profile.locations()[frame].function].name;
  return text;
}

std::map<std::string, uint64_t> calls_by_edge(const Profile& profile) {
  std::map<std::string, uint64_t> calls;
  for (const CallEdge& edge : profile.edges) {
    const FunctionId caller = profile.locations()[edge.caller].function;
    calls[profile.functions()[caller].name + ">" + profile.functions()[edge.callee].name] += edge.calls;
  }
  return calls;
}

Folded fold_counts(const Profile& profile) {
  Folded stacks;
  for (const Sample& sample : profile.samples) stacks[stack_text(profile, sample.stack)] += sample.count;
  return stacks;
}

int64_t sample_count(const Profile& profile) { return total_of(fold_counts(profile)); }

std::string describe(const Profile& profile) {
  const Recording& made = profile.recording;
  std::string text =
      fmt::format("{} {} [{}] {} {} {} {} {} {} {} [{}] metric {}\n", made.mode, made.sampler,
                  fmt::join(made.command, "|"), made.start_unix_ns, made.duration_ns, made.cpu_ns, made.runs,
                  made.dropped_samples, made.cut_short, made.has_stacks, fmt::join(made.notes, "|"), profile.metric);
  for (const Metric& metric : profile.metrics)
    text += fmt::format("metric {} {}\n", metric.name, static_cast<int>(metric.unit));
  for (const Process& process : profile.processes) {
    text += fmt::format("process {} {} {}\n", process.pid, process.name, process.origin);
  }
  for (const Thread& thread : profile.threads)
    text += fmt::format("thread {} {} {}\n", thread.process, thread.tid, thread.name);
  for (const Region& region : profile.regions) {
    text += fmt::format("region {} {} {} {} {} {} {} {}\n", region.parent, region.name, region.calls, region.wall_ns,
                        region.cpu_ns, region.ticks, region.allocated_bytes, region.is_counter);
  }
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    text += fmt::format("sample {} {} {} {} {} {} [{}] ", sample.thread, sample.time, sample.count, sample.region,
                        static_cast<int>(sample.stop), sample.waiting, fmt::join(profile.weights(index), " "));
    for (StackId node = sample.stack; node != kNone; node = profile.stacks()[node].parent) {
      text += describe_location(profile, profile.stacks()[node].location);
    }
    text += "\n";
  }
  for (const CallEdge& edge : profile.edges) {
    text += fmt::format("call {} {} {} [{}]\n", describe_location(profile, edge.caller),
                        describe_function(profile, edge.callee), edge.calls, fmt::join(edge.inclusive, " "));
  }
  return text;
}

Profile random_profile(uint32_t seed, bool awkward_names) {
  const std::vector<std::string> awkward = {"a<b>&c",      "say \"hi\" 'x'", "semi;colon", "two\nlines",
                                            "\x1b[31mred", "(1) x",          "größe 2",    "back\\slash",
                                            "</script>",   "fn=x",           "# hash",     "tab\tbed"};
  std::mt19937_64 random(seed);
  const auto below = [&](uint64_t limit) { return static_cast<uint32_t>(random() % limit); };
  const auto large = [&] { return static_cast<int64_t>(random() >> (22 + below(40))); };

  Profile profile;
  profile.recording = {.mode = "cpu",
                       .sampler = "timer",
                       .command = {"./app", "two words"},
                       .start_unix_ns = 1'700'000'000'000'000'000,
                       .duration_ns = large(),
                       .cpu_ns = large(),
                       .runs = 1 + below(3),
                       .dropped_samples = below(9),
                       .notes = {"A note."}};
  profile.metrics = {{"cpu", Unit::kNanoseconds}, {"bytes", Unit::kBytes}, {"objects", Unit::kCount}};
  profile.metric = below(3);
  for (uint32_t id = 1; id <= 3; ++id) {
    profile.processes.push_back({100 * id, fmt::format("app{}", id), fmt::format("host{}", id)});
    profile.threads.push_back({1 + below(id), 1000 + id, awkward_names ? awkward[below(awkward.size())] : "worker"});
    profile.regions.push_back(
        {below(id), fmt::format("phase{}", id), below(99), large(), large(), random(), random(), id == 2});
  }

  std::vector<LocationId> locations;
  for (uint32_t index = 0; index < 30; ++index) {
    const uint32_t library = index % 3;
    const ModuleId module =
        profile.add_module({fmt::format("/absent/lib{}.so", library), fmt::format("0{}ab", library), 4096 + library, 77,
                            static_cast<AddressKind>((library + seed) % 4), library == 0});
    const FileId file = profile.add_file(fmt::format("src/file{}.c", index % 4));
    const std::string name = awkward_names && index < awkward.size() ? awkward[index] : fmt::format("f{}", index);
    const FunctionId function = profile.add_function({name, module, file, 10 * index, static_cast<Language>(below(6))});
    for (uint32_t line = 1; line <= 2; ++line) {
      locations.push_back(
          profile.add_location({function, file, 10 * index + line, module, random() >> below(50), below(5) == 0}));
    }
  }

  std::vector<StackId> stacks = {kNone};
  for (int index = 0; index < 150; ++index) {
    stacks.push_back(profile.add_frame(stacks[below(stacks.size())], locations[below(locations.size())]));
  }
  int64_t time = 0;
  for (int index = 0; index < 200; ++index) {
    time += below(2'000'000);
    const std::vector<int64_t> weights = {large(), large(), below(4)};
    Sample sample = {
        stacks[1 + below(stacks.size() - 1)], 1 + below(3), time, below(3), below(4), StopReason::kRoot, below(4) == 0};
    if (below(20) == 0) {
      sample.stack = profile.add_frame(profile.incomplete_root(), locations[below(locations.size())]);
      sample.stop = StopReason::kNoUnwindInfo;
    }
    profile.add_sample(sample, weights);
  }
  for (int index = 0; index < 10; ++index) {
    const FunctionId callee = profile.locations()[locations[below(locations.size())]].function;
    profile.edges.push_back({index == 0 ? kNone : locations[below(locations.size())], callee, 1U + below(1000)});
  }
  return profile;
}

std::vector<std::string> saved_forms(const std::string& text) {
  return {
      replace_all(text, "\n", "\r\n"),
      "\xef\xbb\xbf" + text,
      "\n\n" + replace_all(text, "\n", "\n\n"),
      replace_all(text, "\n", "  \n"),
      "me@host:~$ cat profile\nwarning: no kernel symbols\n" + text,
      text.substr(0, text.find_last_not_of('\n') + 1),
  };
}

std::optional<std::string> go_setup() {
  const std::string setup = fmt::format("export PATH={}:$PATH CGO_ENABLED=0 GOPROXY=off GOTOOLCHAIN=local\n",
                                        shell_quoted(tool_path("go/bin")));
  return Sandbox().run(setup + "command -v go").status == 0 ? std::optional(setup) : std::nullopt;
}

PprofTop go_pprof_top(const Sandbox& sandbox, const std::string& file) {
  const char* unit = file.starts_with("heap") ? "B" : "ns";
  const std::string table =
      sandbox.check(fmt::format("{}go tool pprof -top -nodefraction=0 -unit={} {}", *go_setup(), unit, file));
  std::string_view lines = table;
  take_until(lines, "cum%\n");
  PprofTop top;
  while (!lines.empty()) {
    std::string_view line = take_until(lines, "\n");
    std::array<int64_t, 5> columns = {};
    for (int64_t& column : columns) column = std::stoll(std::string(take_word(line)));
    const std::string name(take_until(line, " ("));
    if (columns[0] != 0) top.self[name] += columns[0];
    if (columns[3] != 0) top.total[name] += columns[3];
  }
  return top;
}

bool has_shared_profiles() { return access(shared_profile("").c_str(), R_OK) == 0; }

std::string shared_profile(const std::string& name) { return source_path("../shared/profiles/" + name); }

}  // namespace dwell::test
