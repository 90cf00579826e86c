// ocamlprof.dump: a marshalled list of (module, (options, counters)).

#include <cctype>

#include "base/error.h"
#include "binary/marshal.h"
#include "formats/expansion.h"
#include "formats/frames.h"
#include "formats/readers.h"

namespace dwell {

bool is_ocamlprof(std::string_view head) { return Marshalled::starts(head); }

Profile read_ocamlprof(Input& input, const ReadOptions& /*options*/) {
  ByteReader reader(input.rest());
  const Marshalled dump(reader);
  Profile profile;
  profile.metrics = {{"executions", Unit::kCount}};
  // Modules may share one array, so a small file could hold any number of counters.
  size_t counters_left = reader.position();
  Expansion expansion(reader.position());
  for (const MarshalValue entry : dump.root().list()) {
    std::string module(entry.field(0).string());
    // It is the name of the source file.
    if (!module.empty()) module[0] = std::toupper(static_cast<unsigned char>(module[0]));
    const StackId parent =
        profile.add_frame(kNone, add_function_location(profile, {.name = module, .language = Language::kOCaml}));
    const MarshalValue counters = entry.field(1).field(1);
    if (counters.size() > counters_left) fail("its modules share their counters");
    counters_left -= counters.size();
    expansion.count_copied(module.size() * (1 + counters.size()));
    for (size_t index = 0; index < counters.size(); ++index) {
      const Function counter = {.name = fmt::format("{}.(counter {})", module, index + 1),
                                .language = Language::kOCaml};
      const StackId stack = profile.add_frame(parent, add_function_location(profile, counter));
      profile.add_sample({.stack = stack, .count = 0}, counters.field(index).integer());
    }
  }
  profile.recording.notes.emplace_back(
      "The file holds no names or lines: ocamlprof FILE.ml shows where each counter is, and dwell record --mode calls "
      "counts calls by name.");
  return profile;
}

}  // namespace dwell
