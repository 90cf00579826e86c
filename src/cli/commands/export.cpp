#include <unistd.h>

#include "analysis/estimated_stacks.h"
#include "base/error.h"
#include "base/progress.h"
#include "cli/load.h"
#include "formats/write.h"
#include "report/pictures/pictures.h"

namespace dwell {
namespace {

int run_export(const Arguments& arguments) {
  const Progress progress("exporting");
  const std::string format = arguments.text("--format");
  const std::string destination = arguments.text("--output", "-");
  if ((format == "pprof" || format == "dwell") && destination == "-" && isatty(STDOUT_FILENO) == 1) {
    fail("{} is a binary format; name a file with -o, or redirect the output", format);
  }
  if (arguments.has("--thread-frames") && format != "folded") fail("--thread-frames is only for --format folded");
  const std::string path = profile_path(arguments);
  Output out(destination);
  Profile profile = load_profile(path, arguments);
  const bool holds_call_edges = format == "callgrind" || format == "dwell" || format == "dot";
  if (!holds_call_edges) estimate_stacks(profile);
  if (format == "svg") {
    write_flame_graph(profile, path, out);
  } else if (format == "dot") {
    write_dot(profile, path, out);
  } else {
    write_profile(profile, format, out, {.thread_frames = arguments.has("--thread-frames")});
  }
  out.commit();
  if (format != "svg" && format != "dot") warn_of_caveats(profile, path);
  return 0;
}

}  // namespace

Command export_command() {
  std::vector<std::string> formats = writable_formats();
  formats.insert(formats.end(), {"svg", "dot"});
  return {
      .name = "export",
      .summary = "Write a profile for another tool, or as a picture",
      .examples = {"dwell export --format svg -o flame.svg", "dwell export run.dwell --format pprof -o run.pb.gz",
                   "dwell export --format dot | dot -Tpdf -o graph.pdf"},
      .options = with_filter_options({
          {"FILE", "", "A profile in any format, or - (default: the newest .dwell file here)"},
          {"--format", "FORMAT", "What to write", Arity::kRequired, formats},
          {"-o,--output", "OUT", "Write here, not to standard output"},
          {"--thread-frames", "", "Start each folded stack with its process and thread"},
      }),
      .run = run_export,
  };
}

}  // namespace dwell
