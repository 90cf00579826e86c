#include "report/annotate/annotate.h"
#include "base/progress.h"

#include <unistd.h>

#include "base/error.h"
#include "cli/load.h"
#include "report/annotate/source_file.h"

namespace dwell {
namespace {

int run_annotate(const Arguments& arguments) {
  const Progress progress("annotating");
  // One word alone lands in FILE, but is the function, unless it is plainly a profile.
  const bool has_file = arguments.has("FUNCTION");
  if (!has_file && (!arguments.has("FILE") || arguments.text("FILE").ends_with(".dwell"))) {
    fail("annotate needs a function's name; see 'dwell annotate --help'");
  }
  const AnnotateOptions options = {.function = arguments.text(has_file ? "FUNCTION" : "FILE"),
                                   .with_instructions = arguments.has("--asm"),
                                   .source_folders = arguments.list("--source-dir"),
                                   .binary = arguments.text("--binary")};
  check_source_folders(options.source_folders);
  const std::string path = has_file ? arguments.text("FILE") : newest_profiles(1).front();
  const Profile profile = load_profile(path, arguments);
  Output out("-");
  Screen screen(out, Terminal::of(STDOUT_FILENO));
  try {
    annotate(profile, options, screen);
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
  out.commit();
  return 0;
}

}  // namespace

Command annotate_command() {
  return {
      .name = "annotate",
      .summary = "Print a function's source or instructions with the cost of each",
      .examples = {"dwell annotate descend", "dwell annotate app.1.dwell Ledger.descend --asm",
                   "dwell annotate parse --source-dir ../src"},
      .options = with_filter_options({
          {"FILE", "", "A profile in any format, or - (default: the newest .dwell file here)"},
          {"FUNCTION", "", "Its name, the last parts of that, or a regular expression"},
          {"--asm", "", "Show its instructions, between their source lines"},
          {"--source-dir", "DIR", "Look for source files here first; may be repeated", Arity::kAny},
      }),
      .run = run_annotate,
  };
}

}  // namespace dwell
