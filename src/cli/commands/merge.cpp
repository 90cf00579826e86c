#include "analysis/merge.h"
#include "base/progress.h"
#include "cli/load.h"
#include "formats/write.h"
#include "profile/validate.h"

namespace dwell {
namespace {

int run_merge(const Arguments& arguments) {
  const Progress progress("merging");
  Output out(arguments.text("--output"));
  ProfileMerger merger;
  for (const std::string& path : arguments.list("FILE")) merger.add(load_profile(path, arguments), path);
  const Profile merged = merger.finish();
  validate(merged);
  write_profile(merged, "dwell", out);
  out.commit();
  return 0;
}

}  // namespace

Command merge_command() {
  return {
      .name = "merge",
      .summary = "Join profiles of several runs or machines into one",
      .examples = {"dwell merge web-1.dwell web-2.dwell -o fleet.dwell", "dwell report fleet.dwell --origin web-2"},
      .options = with_filter_options({
          {"FILE", "", "Profiles in any format that measure the same thing", Arity::kAtLeastOne},
          {"-o,--output", "OUT", "The file to write", Arity::kRequired},
      }),
      .run = run_merge,
  };
}

}  // namespace dwell
