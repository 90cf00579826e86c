#include "report/page/page.h"

#include "base/base64.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/page/assets.h"
#include "report/page/columns.h"
#include "report/page/header.h"
#include "report/page/sources.h"

namespace dwell {

std::vector<std::string> write_page(PageSubject subject, const PageOptions& options, Output& out) {
  SiteTree tree(subject.profile);
  const Tracks tracks = lay_out_tracks(subject);

  // The policy lets the page's own script and style run, and nothing be fetched or sent.
  out.print(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; )"
            R"(script-src 'sha256-{}'; style-src 'sha256-{}'">
<meta name="viewport" content="width=device-width">
<title>dwell</title>
<style>{}</style>
{})",
            base64(kPageScript.sha256), base64(kPageStyle.sha256), kPageStyle.text, kPageBody);

  // The profile's own text appears only in JSON strings, where `<` is escaped.
  out.write(R"(<script type="application/json" id="profile-data">)");
  write_page_header(subject, tree, tracks, out);
  out.write("</script>\n");
  std::vector<std::string> source_paths;
  if (options.with_source) {
    out.write(R"(<script type="application/json" id="source-data">)");
    source_paths = write_page_sources(subject, tree, options.source_folders, out);
    out.write("</script>\n");
  }
  out.write(R"(<script type="text/plain" id="column-data">)");
  out.write(pack_columns(subject, tree, tracks));
  out.print("</script>\n<script>{}</script>\n</html>\n", kPageScript.text);
  return source_paths;
}

std::string describe_embedded(const std::vector<std::string>& source_paths) {
  constexpr size_t kMostNamed = 3;
  if (source_paths.empty()) return "";
  std::string names;
  for (size_t index = 0; index < source_paths.size() && index <= kMostNamed; ++index) {
    names += index == 0 ? "" : ", ";
    names += index < kMostNamed ? base_name(source_paths[index]) : "...";
  }
  return fmt::format("The page holds source text from {} ({}); --no-source leaves it out.",
                     format_counted(source_paths.size(), "file"), names);
}

}  // namespace dwell
