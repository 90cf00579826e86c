#pragma once

#include <string>

namespace dwell {

// A path for a page in a new temporary folder that only this user can read. Pages made a day ago or more
// are removed. Throws Error.
std::string temporary_page_path(const std::string& profile_path);

// Hands a file to $BROWSER, or else to the desktop, and leaves it running. Throws Error if that fails at once.
void open_in_browser(const std::string& path);

}  // namespace dwell
