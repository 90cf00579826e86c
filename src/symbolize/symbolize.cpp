#include "symbolize/symbolize.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "binary/guard.h"
#include "symbolize/bytecode_names.h"
#include "symbolize/jit_map.h"
#include "symbolize/module_file.h"
#include "symbolize/namesakes.h"
#include "symbolize/native_names.h"

namespace dwell {
namespace {

// The work for one module.
struct ModuleJob {
  ModuleId module = kNone;
  std::vector<LocationId> locations;
  // For each location, an index into code.chains.
  std::vector<size_t> chain_of;
  NamedCode code;
};

// Gives the distinct addresses in order, and makes room for their chains.
template <typename Translate>
std::vector<uint64_t> list_addresses(const Profile& profile, ModuleJob& job, Translate translate) {
  std::vector<std::pair<uint64_t, size_t>> sorted;
  sorted.reserve(job.locations.size());
  for (const LocationId location : job.locations)
    sorted.emplace_back(translate(profile.locations()[location].address), sorted.size());
  std::ranges::sort(sorted);
  std::vector<uint64_t> addresses;
  for (const auto& [address, index] : sorted) {
    if (addresses.empty() || addresses.back() != address) addresses.push_back(address);
    job.chain_of[index] = addresses.size() - 1;
  }
  job.code.chains.resize(addresses.size());
  return addresses;
}

void name_from_binary(const Profile& profile, const ModuleFile& file, ModuleJob& job) {
  const Module& module = profile.modules()[job.module];
  const std::vector<uint64_t> addresses = list_addresses(profile, job, [&](uint64_t address) {
    return linked_address(*file.binary, module.address_kind, address).value_or(UINT64_MAX);
  });
  name_native_code(*file.binary, file.path, base_name(module.path.empty() ? file.path : module.path), addresses,
                   job.code);
}

void name_from_bytecode(const Profile& profile, const ModuleFile& file, ModuleJob& job) {
  const std::optional<Bytecode> program = Bytecode::find(file.contents);
  if (!program) fail("it holds no OCaml bytecode");
  name_bytecode(*program, file.path, list_addresses(profile, job, std::identity()), job.code);
}

void name_from_file(const Profile& profile, const SymbolizeOptions& options, ModuleJob& job) {
  const Module& module = profile.modules()[job.module];
  if (is_jit_map(module.path)) {
    const auto held = options.open_paths.find(job.module);
    const SharedBytes map = SharedBytes::map(held != options.open_paths.end() ? held->second : module.path);
    guarded([&] { name_from_jit_map(map.bytes, list_addresses(profile, job, std::identity()), job.code); });
    return;
  }
  const ModuleFile file = open_module(profile, job.module, options);
  try {
    guarded([&] { file.binary ? name_from_binary(profile, file, job) : name_from_bytecode(profile, file, job); });
  } catch (const Error& error) {
    fail("cannot read {}: {}", file.path, error.what());
  }
}

// What stands for all the code in a module that cannot be divided into functions.
std::string whole_module_name(const Module& module) {
  if (module.path.empty()) return "[unknown]";
  if (is_jit_map(module.path)) return "[jit]";
  return module.path.starts_with('[') ? module.path : fmt::format("[{}]", base_name(module.path));
}

void name_module(const Profile& profile, const SymbolizeOptions& options, ModuleJob& job) {
  const Module& module = profile.modules()[job.module];
  job.chain_of.resize(job.locations.size());
  // "[heap]", "//anon" and the like are not files.
  const bool is_pseudo =
      module.path.empty() || module.path.starts_with("//") || (module.path.starts_with('[') && module.path != "[vdso]");
  try {
    if (!is_pseudo ||
        (module.path.empty() && !options.binary.empty() && module_for_binary(profile, options.binary) == job.module)) {
      name_from_file(profile, options, job);
      tell_namesakes_apart(job.code.definitions);
    }
  } catch (const Error& error) {
    job.code = {};
    job.code.notes.push_back(
        fmt::format("The functions in {} have no names: {}.", whole_module_name(module), error.what()));
  }
}

void add_to_profile(Profile& profile, const ModuleJob& job, std::vector<Replacement>& replacements) {
  const NamedCode& code = job.code;
  std::vector<FileId> files;
  files.reserve(code.files.files().size());
  for (const std::string& file : code.files.files()) files.push_back(profile.add_file(file));
  std::vector<FunctionId> functions;
  functions.reserve(code.definitions.size());
  for (const Definition& definition : code.definitions) {
    functions.push_back(profile.add_function(
        {definition.name, job.module, profile.add_file(definition.file), definition.line, definition.language}));
  }

  FunctionId whole_module = kNone;
  for (size_t i = 0; i < job.locations.size(); ++i) {
    Location location = profile.locations()[job.locations[i]];
    Replacement& replacement = replacements.emplace_back(Replacement{job.locations[i]});
    if (job.chain_of[i] >= code.chains.size() || code.chains[job.chain_of[i]].empty()) {
      if (whole_module == kNone)
        whole_module = profile.add_function({whole_module_name(profile.modules()[job.module]), job.module});
      location.function = whole_module;
      replacement.frames = {profile.add_location(location)};
      continue;
    }
    for (const NamedFrame& frame : code.chains[job.chain_of[i]]) {
      replacement.frames.push_back(profile.add_location({functions[frame.definition], files[frame.file], frame.line,
                                                         job.module, location.address, !replacement.frames.empty()}));
    }
  }
  for (const std::string& note : code.notes) {
    if (std::ranges::count(profile.recording.notes, note) == 0) profile.recording.notes.push_back(note);
  }
}

}  // namespace

std::vector<Replacement> name_addresses(Profile& profile, const SymbolizeOptions& options) {
  std::map<ModuleId, std::vector<LocationId>> unnamed;
  for (LocationId id = 1; id < profile.locations().size(); ++id) {
    if (profile.locations()[id].function == kNone) unnamed[profile.locations()[id].module].push_back(id);
  }
  std::vector<ModuleJob> jobs;
  jobs.reserve(unnamed.size());
  for (auto& [module, locations] : unnamed) jobs.push_back({module, std::move(locations)});
  parallel_for(jobs.size(), [&](size_t job) { name_module(profile, options, jobs[job]); });

  std::vector<Replacement> replacements;
  for (const ModuleJob& job : jobs) add_to_profile(profile, job, replacements);
  return replacements;
}

}  // namespace dwell
