// Writes app.dwell, later.dwell, empty.dwell and the source file app.ml into the current folder. They are made up from
// a seed, so that they hold everything that a page can show, and the same on every machine.

#include <fcntl.h>

#include <filesystem>
#include <map>
#include <random>

#include "base/output.h"
#include "formats/native_writer.h"

namespace dwell {
namespace {

constexpr int kSamples = 12'000;
constexpr int kLinesPerFunction = 60;
constexpr const char* kMarkup = "</script><img src=x onerror=document.title='broken'>&amp;\"\n<!--";

struct MadeUp {
  std::string name;
  int stays = 0;  // The percentage of the visits that end here.
  std::vector<std::string> callees;
};

// In the later build, App.hash costs much more and App.log is gone.
std::vector<MadeUp> made_up_program(bool is_later) {
  std::vector<MadeUp> program = {
      {"App.main", 2, {"App.parse", "App.eval", "App.eval", "App.eval", is_later ? "App.hash" : "App.log", kMarkup}},
      {"App.parse", 30, {"App.parse", "App.hash", "caml_call_gc"}},
      {"App.eval", 25, {"App.apply", "App.apply", "App.hash", "caml_call_gc"}},
      {"App.apply", 15, {"App.eval", "App.eval", "App.(+|)"}},
      {"App.hash", 100},
      {"App.log", 100},
      {"App.(+|)", 100},
      {kMarkup, 100},
      {"caml_call_gc", 5, {"caml_empty_minor_heap"}},
      {"caml_empty_minor_heap", 100},
  };
  for (int index = 0; index < 150; ++index) {
    program[1].callees.push_back(fmt::format("App.rule_{}", index));
    program.push_back({program[1].callees.back(), 100});
    if (index % 2 == 0) program[1].callees.emplace_back("App.parse");
  }
  return program;
}

Profile recording_of_app() {
  Profile profile;
  profile.recording = {.mode = "wall", .command = {"./app", "<b>"}, .duration_ns = 4'000'000'000};
  profile.metrics = {{"wall", Unit::kNanoseconds}, {"bytes", Unit::kBytes}};
  profile.processes.insert(profile.processes.end(), {{100, "app"}, {200, "helper"}});
  profile.threads.insert(profile.threads.end(), {{1, 100, "app"}, {1, 101, "worker<i>"}, {2, 200, "helper"}});
  return profile;
}

Profile made_up_profile(bool is_later) {
  Profile profile = recording_of_app();
  profile.recording.dropped_samples = 7;
  const ModuleId module = profile.add_module({.path = "app", .is_program = true});
  const FileId file = profile.add_file(std::filesystem::absolute("app.ml").string());
  const std::vector<MadeUp> program = made_up_program(is_later);
  std::map<std::string, FunctionId> ids;
  for (const MadeUp& function : program) {
    const bool is_runtime = function.name.starts_with("caml_");
    const auto line = static_cast<uint32_t>(ids.size() * kLinesPerFunction + 1);
    ids[function.name] =
        profile.add_function(is_runtime ? Function{function.name, module, kNone, 0, Language::kC}
                                        : Function{function.name, module, file, line, Language::kOCaml});
  }
  const auto location_in = [&](FunctionId id, uint32_t offset) {
    const Function& function = profile.functions()[id];
    return profile.add_location({id, function.file, function.file == kNone ? 0 : function.line + offset, module});
  };

  std::mt19937 random(is_later ? 2 : 1);
  for (int index = 0; index < kSamples; ++index) {
    Sample sample = {.thread = static_cast<ThreadId>(1 + index % 3), .time = 333'333LL * (index + 3)};
    FunctionId id = ids.at("App.main");
    if (random() % 50 == 0) {
      sample.stack = profile.incomplete_root();
      sample.stop = static_cast<StopReason>(1);
      id = ids.at("App.parse");
    }
    for (bool goes_on = true; goes_on;) {
      sample.stack = profile.add_frame(sample.stack, location_in(id, 1 + random() % 4));
      const MadeUp& function = program[id - 1];
      sample.waiting = function.name == "App.log";
      goes_on = static_cast<int>(random() % 100) >= function.stays;
      if (goes_on) id = ids.at(function.callees[random() % function.callees.size()]);
    }
    const std::vector<int64_t> weights = {static_cast<int64_t>(500'000 + random() % 1'000'000),
                                          static_cast<int64_t>(random() % 3) << 31};
    profile.add_sample(sample, weights);
  }
  profile.edges = {{location_in(ids.at("App.parse"), 1), ids.at("App.hash"), 1000},
                   {location_in(ids.at("App.eval"), 2), ids.at("App.hash"), 234}};
  return profile;
}

void save(const Profile& profile, const std::string& path) {
  NativeWriter(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644)), path).finish(profile, {});
}

}  // namespace
}  // namespace dwell

int main() try {
  dwell::Output source("app.ml");
  for (int line = 1; line <= 10'000; ++line) source.print("let line_{} = \"</script><b>é</b>\"\r\n", line);
  source.commit();
  dwell::save(dwell::made_up_profile(false), "app.dwell");
  dwell::save(dwell::made_up_profile(true), "later.dwell");
  dwell::save(dwell::recording_of_app(), "empty.dwell");
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
