#include "base/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/progress.h"

namespace dwell {

Output::Output(const std::string& path) : path_(path) {
  const bool is_standard = path.empty() || path == "-";
  if (is_standard) path_ = "standard output";
  file_ = is_standard ? Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) : pending_.replace(path);
  if (!file_) fail_errno("cannot write {}", path_);
}

void Output::flush() {
  if (struct stat status = {}; fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) end_progress();
  write_all(file_.get(), buffer_, path_);
  buffer_.clear();
}

void Output::commit() {
  if (!file_) return;
  flush();
  end_progress();
  if (!pending_.keep()) fail_errno("cannot write {}", path_);
}

}  // namespace dwell
