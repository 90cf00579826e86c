#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/load.h"
#include "report/annotate/source_file.h"
#include "report/page/browser.h"
#include "report/page/page.h"

namespace dwell {
namespace {

void tell_of_page(const std::string& sentence) {
  if (!sentence.empty()) std::fprintf(stderr, "%s\n", printable(sentence).c_str());
}

PageSubject load_subject(const std::string& path, const Arguments& arguments) {
  Profile profile = load_profile(path, arguments);
  if (!arguments.has("NEW")) return page_subject(std::move(profile), path);
  const std::string new_path = arguments.text("NEW");
  return page_subject(profile, path, load_profile(new_path, arguments), new_path);
}

int run_view(const Arguments& arguments) {
  const Progress progress("making the page");
  const PageOptions options = {!arguments.has("--no-source"), arguments.list("--source-dir")};
  check_source_folders(options.source_folders);
  const std::string path = profile_path(arguments);
  for (const std::string& input : {path, arguments.text("NEW")}) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, arguments.text("--output"), absent)) {
      fail("{} is the profile itself; give the page another name", input);
    }
  }
  PageSubject subject = load_subject(path, arguments);
  const std::string page = arguments.has("--output") ? arguments.text("--output") : temporary_page_path(path);
  Output out(page);
  const std::vector<std::string> sources = write_page(std::move(subject), options, out);
  out.commit();
  if (page != "-") tell_of_page("Wrote " + page);
  tell_of_page(describe_embedded(sources));
  try {
    if (!arguments.has("--output")) open_in_browser(page);
  } catch (const Error& error) {
    tell_of_page(fmt::format("No browser opened ({}). Open that file in one, here or on any machine.", error.what()));
  }
  return 0;
}

}  // namespace

Command view_command() {
  return {
      .name = "view",
      .summary = "Explore a profile, or the difference of two, in one offline web page",
      .examples = {"dwell view", "dwell view app.1.dwell -o profile.html", "dwell view app.1.dwell app.2.dwell"},
      .options = with_filter_options({
          {"FILE", "", "A profile in any format, or - (default: the newest .dwell file here)"},
          {"NEW", "", "A later profile, to compare with the first"},
          {"-o,--output", "PAGE.html", "Write the page there, and open no browser"},
          {"--no-source", "", "Leave source text out of the page"},
          {"--source-dir", "DIR", "Look for source files here first; may be repeated", Arity::kAny},
      }),
      .run = run_view,
  };
}

}  // namespace dwell
