#include "base/progress.h"
#include "cli/command.h"
#include "symbolize/inspect/inspection.h"

namespace dwell {
namespace {

int run_inspect(const Arguments& arguments) {
  const Progress progress("inspecting");
  const Inspection file = inspect_file(arguments.text("FILE"));
  Output out("-");
  if (arguments.has("--json")) {
    write_inspection_json(file, out);
  } else if (!arguments.has("--has")) {
    print_inspection(file, out);
  }
  out.commit();
  return !arguments.has("--has") || has_property(file, arguments.text("--has")) ? 0 : kExitNo;
}

}  // namespace

Command inspect_command() {
  return {
      "inspect",
      "Say how a binary was built, and what a profile of it will show",
      {"dwell inspect ./server", "dwell inspect ./server --has gprof && echo 'built with -pg'"},
      {{"FILE", "", "A program, library or object file, native or OCaml bytecode", Arity::kRequired},
       {"--json", "", "Print JSON"},
       {"--has", "KIND", "Exit with 0 if the file has this, and with 1 if not", Arity::kOptional, property_names()}},
      run_inspect};
}

}  // namespace dwell
