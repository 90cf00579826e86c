#pragma once

#include <string>
#include <vector>

#include "base/output.h"
#include "report/page/subject.h"

namespace dwell {

struct PageOptions {
  bool with_source = true;
  std::vector<std::string> source_folders;
};

// One HTML file that needs nothing else. Returns the paths of the source files that it holds text from.
std::vector<std::string> write_page(PageSubject subject, const PageOptions& options, Output& out);

// The sentence that tells whoever may send the page on what source is in it. Empty for none.
std::string describe_embedded(const std::vector<std::string>& source_paths);

}  // namespace dwell
