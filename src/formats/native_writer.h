#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "profile/profile.h"
#include "profile/rewrite.h"

namespace dwell {

namespace native {
class Encoder;
}

// Saves a profile while it grows, so that a crash loses only what came after the last append(). Throws Error.
// Between calls the profile's tables may only grow: in particular, call replace_locations() after finish().
class NativeWriter {
 public:
  // Writes the header. `path` is for messages.
  NativeWriter(Descriptor file, std::string path);
  NativeWriter(const NativeWriter&) = delete;
  NativeWriter& operator=(const NativeWriter&) = delete;
  ~NativeWriter();

  // Writes what is new or changed since the last call, and all samples and edges, which the caller then clears.
  void append(const Profile& profile);
  // For a caller that has emptied the profile's stack tree since the last append().
  void restart_stacks();
  // As append(), and then the frames that stand for each address, and the mark of a whole file.
  void finish(const Profile& profile, const std::vector<Replacement>& replacements);

 private:
  Descriptor file_;
  std::string path_;
  std::unique_ptr<native::Encoder> encoder_;
};

}  // namespace dwell
