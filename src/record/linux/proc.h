#pragma once

// Reading /proc. Any of its files may vanish at any moment, so none of these throws.

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace dwell {

Descriptor open_proc(int id, std::string_view name);
// One read from the start, which is how /proc gives a consistent view. Empty if it fails.
std::string reread(const Descriptor& file);
// Empty if it cannot be read.
std::string read_proc(int id, std::string_view name);

// A number from the text of a status file.
std::optional<uint64_t> status_field(const std::string& status, std::string_view name, int base = 10);
// False for a zombie too.
bool is_alive(int id);
std::vector<int> threads_of(int pid);

// Lifts the limit on open files while it lasts, as each thread that is watched takes some.
class ManyDescriptors {
 public:
  ManyDescriptors();
  ManyDescriptors(const ManyDescriptors&) = delete;
  ManyDescriptors& operator=(const ManyDescriptors&) = delete;
  ~ManyDescriptors();

 private:
  uint64_t original_ = 0;
};

}  // namespace dwell
