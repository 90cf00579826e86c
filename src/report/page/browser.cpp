#include "report/page/browser.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/subprocess.h"

namespace dwell {
namespace {

#ifdef __APPLE__
constexpr const char* kDesktopOpener = "open";
#else
constexpr const char* kDesktopOpener = "xdg-open";
#endif

// An opener that has no browser to turn to ends within this time. One that has may run as long as the browser.
constexpr int kOpenerPatienceMs = 1000;
constexpr int kOpenerPollMs = 10;

constexpr std::string_view kPageFolderPrefix = "dwell-view-";

// A browser reads its page after dwell has ended, and again on each reload, so a later run removes it.
void remove_old_pages(const std::filesystem::path& parent) {
  constexpr time_t kDay = 24 * 60 * 60;
  std::error_code ignored;
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator(parent, ignored)) {
    const std::string name = folder.filename();
    struct stat status = {};
    if (!name.starts_with(kPageFolderPrefix) || name.size() != kPageFolderPrefix.size() + 6 ||
        lstat(folder.c_str(), &status) != 0 || status.st_mode != (S_IFDIR | 0700) || status.st_uid != geteuid() ||
        time(nullptr) - status.st_mtime < kDay) {
      continue;
    }
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, ignored)) {
      if (file.extension() == ".html") unlink(file.c_str());
    }
    rmdir(folder.c_str());
  }
}

}  // namespace

std::string temporary_page_path(const std::string& profile_path) {
  const std::filesystem::path parent = std::filesystem::absolute(std::filesystem::temp_directory_path());
  remove_old_pages(parent);
  std::string folder = parent / fmt::format("{}XXXXXX", kPageFolderPrefix);
  if (mkdtemp(folder.data()) == nullptr) fail_errno("cannot make a folder like {}", folder);
  const std::string name = profile_path == "-" ? "profile" : std::filesystem::path(profile_path).stem().string();
  return fmt::format("{}/{}.html", folder, name);
}

void open_in_browser(const std::string& path) {
  const char* chosen = std::getenv("BROWSER");
  const std::string opener = chosen != nullptr && find_program(chosen) ? chosen : kDesktopOpener;
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  const pid_t child = spawn({opener, path}, {nothing.get(), nothing.get(), nothing.get()});
  int status = 0;
  for (int waited = 0; waited < kOpenerPatienceMs && waitpid(child, &status, WNOHANG) == 0; waited += kOpenerPollMs) {
    usleep(kOpenerPollMs * 1000);
  }
  if (status != 0) fail("{} ended with status {}", opener, shell_status(status));
}

}  // namespace dwell
