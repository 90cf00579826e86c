#include "record/linux/agent_link.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <filesystem>

#include "agent/linux/entry/environment.h"
#include "base/error.h"

namespace dwell {
namespace {

std::string path_for_others(const Descriptor& file) {
  return fmt::format("/proc/{}/fd/{}", std::filesystem::read_symlink("/proc/self").string(), file.get());
}

Descriptor make_ring_file() {
  Descriptor file(memfd_create("dwell", MFD_CLOEXEC));
  return file && fchmod(file.get(), 0600) == 0 ? std::move(file) : Descriptor();
}

}  // namespace

AgentLink::AgentLink(const std::string& library, const wire::Settings& settings)
    : ring_file_(make_ring_file()), ring_(ring_file_, settings) {
  std::string library_path = library;
  // LD_PRELOAD has no way to quote these.
  if (library.find_first_of(" :$") != std::string::npos) {
    library_file_ = open_for_reading(library);
    library_path = path_for_others(library_file_);
  }
  const std::string ring_path = path_for_others(ring_file_);
  const agent::AgentPaths paths = {library_path.c_str(), ring_path.c_str()};
  environment_.resize(agent::words_to_add_agent(environ, paths));
  agent::add_agent(environ, paths, environment_);
}

}  // namespace dwell
