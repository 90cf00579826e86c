#include "report/page/browser.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <cstdlib>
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

}  // namespace

std::string temporary_page_path(const std::string& profile_path) {
  std::string folder = std::filesystem::absolute(std::filesystem::temp_directory_path() / "dwell-XXXXXX");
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
